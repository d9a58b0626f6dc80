# What needs no data is copied from another folder under results/, where one has made it already.
# Each such job's record is among its logs, and a rule that copies has just the outputs of the rule
# that computes. Snakemake would not notice changed settings in a job with an output that is new.

# Each such rule, and its jobs' wildcards. Tables come before their figures.
REUSABLE = {
    "simulate": [{"simulation": name} for name in SIMULATIONS],
    "study_simulate": [
        {"simulation": name, "seed": seed}
        for name in JUDGED
        for seed in SETTINGS["seeds"]
    ],
    "timing": [{}],
    "own_timing": [{"method": word} for word in TIMED],
    **{figure: [{}] for figure in FIGURES if figure not in SUBJECTS},
}
MAKERS = {name: getattr(rules, name) for name in REUSABLE}


def logs_of(maker):
    """With the benchmark, so that a copy still says what the job took."""
    measured = {"benchmark": maker.benchmark} if maker.rule.benchmark else {}
    return {key: str(file) for key, file in (*maker.log.items(), *measured.items())}


def reusable_job(name, wildcards):
    maker = MAKERS[name]
    files = {
        key: Path(str(file).format(**wildcards)).relative_to(OUT)
        for key, file in (*maker.output.items(), *logs_of(maker).items())
        if key != "step"
    }
    return reuse.Job(
        rule_name=maker.rule.name,
        recipe=maker.params.recipe(wildcards),
        record=files["record"],
        inputs=[Path(table).relative_to(OUT) for table in maker.input],
        outputs=list(files.values()),
        machine=files["environment"] if name in ("timing", "own_timing") else None,
    )


@cache
def donors():
    """A rule that is a target, or anything that is forced, is run for real."""
    asked = workflow.dag_settings
    if asked.forceall or not workflow.is_main_process:
        return {}
    targets = [t for t in asked.targets if asked.forcetargets or workflow.is_rule(t)]
    jobs = (reusable_job(name, own) for name in REUSABLE for own in REUSABLE[name])
    return reuse.find_donors(
        jobs, Path(OUT), set(map(str, [*asked.forcerun, *targets]))
    )


def donor_of(maker, wildcards):
    record = str(maker.log.record).format(**wildcards)
    return donors().get(Path(record).relative_to(OUT))


def inputs_if_donor(maker):
    """An input that nothing can make sends Snakemake on to the next rule in the order."""
    return lambda wildcards: (
        list(map(str, maker.input))
        if donor_of(maker, wildcards)
        else f"{WORK}/no-donor"
    )


def untracked_donor(maker):
    """Once a copy is made, it no longer matters where from."""
    return lambda wildcards, input: donor_of(maker, wildcards)


for name, maker in MAKERS.items():

    rule:
        name:
            f"reuse_{name}"
        input:
            inputs_if_donor(maker),
        output:
            **{key: str(file) for key, file in maker.output.items()}
            | ({"png": reported_figure(name)} if name in FIGURES else {}),
        log:
            **logs_of(maker),
        priority: 10
        localrule: True
        conda:
            environment("figures")
        params:
            run=RUN,
            folder=untracked(OUT),
            donor=untracked_donor(maker),
            recipe=maker.params.recipe,
        shell:
            "{params.run} preflight.reuse:write_copies --donor {params.donor:q}"
            " --folder {params.folder:q} --recipe {params.recipe} --record {log.record:q}"
            " --log {log.step:q} --files {output:q} {log:q} 2>&1 | tee {log.step:q}"

    workflow.ruleorder(f"reuse_{name}", name)
