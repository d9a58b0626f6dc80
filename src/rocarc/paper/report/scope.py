"""What the reproduction covers, and where it departs from the paper. The manual quotes these."""

PAPER_URL = "https://arxiv.org/abs/2110.09651"
# Each part of the paper that we had, the claims that test it, and otherwise why none does.
SECTIONS: tuple[tuple[str, str, tuple[str, ...], str], ...] = (
    ("Abstract", "The main results", ("f_divergence", "arc_length", "auc_bound"), ""),
    ("A", "The range of the arc length", ("prop1",), ""),
    ("B", "The optimal curve is the longest", ("prop6",), ""),
    ("C", "Bounds on total variation", ("prop2", "sharp_tv"), ""),
    ("D", "The constraints stop binding", ("prop4",), ""),
    ("E", "The rate of convergence", ("thm1",), ""),
    ("F", "The gradient at the true angle", ("prop3",), ""),
    (
        "G",
        "An operator is bounded and compact",
        (),
        "It is a step of a proof, and predicts no number.",
    ),
    ("H", "The formula for the maximal AUC", ("prop5",), ""),
    ("I", "Figure 7, on running times", ("fig7",), ""),
    ("J", "The features for Figure 6", ("fig6_pairwise", "fig6_logistic", "fig6_tuned"), ""),
    ("K", "A model of the log ratio", ("eq28",), ""),
    ("L", "Figure 8, the estimated angle", ("fig8",), ""),
    ("M", "A comparison with earlier theory", (), "It compares proofs, and has no experiment."),
)
# A part of the experiments, what the paper does, and what we do by default.
DEPARTURES = (
    (
        "Network",
        "MATLAB's pretrained 103-layer ResNet",
        "Our rebuild, from the tutorial that the paper names, with weights that we trained for 12 "
        "epochs. MATLAB counts each normalisation, activation and addition as a layer, so the "
        "network has only 31 convolutions and a quarter of a million weights.",
    ),
    (
        "Head",
        "50 dimensions and a clipped ReLU, trained for 5 epochs",
        "The same, clipped to [0, 1], and trained by Adam through a ten-way layer that is then "
        "dropped.",
    ),
    (
        "Problem (8) and the two steps",
        "Stated in the main text",
        "Inferred from the proofs. The intercept is not penalised, and step 2 takes its weights "
        "from the ranks of step 1's angles.",
    ),
    (
        "Figure 6",
        "The appendix gives no protocol, and names no baseline.",
        "Each class against the rest, with 1,000 negatives and 96 trials, scored on the test "
        "split. We chose the baselines and inferred the claims. Tuned methods share their folds "
        "and four penalties, on the training draw alone.",
    ),
    (
        "Figure 7",
        "Two methods, with MATLAB's solvers",
        "Our solvers, on 50 simulated correlated columns, with four more methods. The naive form "
        "uses the squared loss.",
    ),
    (
        "Figure 8",
        "Cross-validation, with no grid given",
        "Five folds, with σ from ¼ to 2 median distances and α from 0.0001 to 1.",
    ),
    (
        "Theorem 1",
        "The Hilbert norm, with the true angle in the kernel's space",
        "An illustration in the L² norm, on ¾N(1, 1) + ¼N(−1, 1) against its mirror image, with "
        "σ = 1 and α = 0.01·n^(−1/4).",
    ),
)
