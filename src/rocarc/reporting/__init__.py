"""Results in; text, figures and pages out."""
