"""The figures and tables of the report, in order. Numbers in titles are the paper's."""

ONSET = (
    "Onset",
    "The lowest cutoff whose score exceeds the threshold, with a 95% block-bootstrap band. "
    "A mode is left out if no cutoff does.",
)

MAPS = ("map", "figure3_maps")
"""The figure that opens the page is one of these."""

FIGURES = {
    "map": (
        "Recoverability map",
        "The held-out scores, by the best estimator of each cell. A blank or grey cell has no score.",
    ),
    "onset": ONSET,
    "snapshot": (
        "A test snapshot",
        "The first one, at a cutoff that scores about one half, or for a given target the highest. A volume is shown "
        "by its middle plane.",
    ),
    "spectrum": (
        "The spectrum, split",
        "The variance of what is not observed, as the part that is recovered and the part that is missed.",
    ),
    "figure3_maps": (
        "Recoverability maps (Figure 3)",
        "The held-out scores. Any dotted line marks the cutoff past which more coordinates are observed than "
        "the attractor has dimensions. That the true R is 1 there is a conjecture.",
    ),
    "by_cutoff": ("Against the cutoff", "The best scores of every dataset, on shared axes."),
    "quartic": ("Local quartics", "Points are from the test block. Beside each predictor's name is its score there."),
    "paper_comparison": ("Beside the paper", "The cells of its Table 2, and the mean of the whole map."),
    "figure4_onset": (f"{ONSET[0]} (Figure 4)", ONSET[1]),
    "challenger": (
        "Challenger check",
        "The share of an estimator's residual variance that a stronger one removes on the same test block, "
        "with a paired 95% interval.",
    ),
    "figure2_saturation": (
        "Saturation (Figure 2)",
        "Refits on the same test block. A curve that still rises shows what limits the score.",
    ),
    "triads": (
        "Triad attribution",
        "Above: the share of each mode that each quadratic triad carries when all lower modes are observed; "
        "negative p marks a triad that wraps around, p + q = k − N. Below: the highest mode by cutoff. "
        "Cubic products are fitted only among the lowest modes.",
    ),
    "lyapunov": ("Lyapunov spectra", "The Kaplan–Yorke dimension is where the exponents' running sum crosses zero."),
    "figure1_stationarity": ("Stationarity (Figure 1)", "Curves of the three thirds of the runs should coincide."),
    "figure5_autocorrelation": (
        "Autocorrelation (Figure 5)",
        "For a system, at the raw time step. Grey curves are the other modes.",
    ),
}

TABLES = {
    "summary": ("Map summaries (Table 4)", "The highest score, the mean, and the share of cells above 0.2."),
    "quartic": ("Local quartics", "c0 to c4 multiply the powers of the field at the same site."),
    "modes": (
        "Modes",
        "Each mode's variance, the round-off level, and its autocorrelation time (memory) in snapshots.",
    ),
    "paper_comparison": ("Beside the paper", "The column published holds the paper's figures."),
    "challenger": ("Challenger check", "residual_explained is the share that the challenger removes."),
    "rff": (
        "RFF residual check (Table 2)",
        "Maxima over probe counts and lengthscales. A pass shows only that these probes found nothing.",
    ),
    "monotonicity": ("Monotonicity (Table 3)", "Drops from one cutoff to the next. The maps are not adjusted."),
    "linear_baseline": ("Linear baseline (Table 5)", "Affine least squares, on the fitting and the test block."),
    "saturation": ("Saturation", "Every refit, with its interval."),
    "decorrelation_slowest": ("Decorrelation (Table 1)", "The slowest of all modes, by each measure."),
    "lyapunov": ("Attractor dimension", "For Lorenz-96, the exponents of the exact flow sum to −N."),
    "stationarity": (
        "Stationarity",
        "Between thirds: the largest relative range of a mode's power, and the total variation distance of "
        "the densities.",
    ),
    "onset": ("Onset", "An empty value means that no cutoff passes the threshold."),
}
