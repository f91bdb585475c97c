"""The papers that a report may cite."""

REFERENCES = {
    "Aggarwal et al. 2023": (
        "Mean based relief: an improved feature selection method based on ReliefF. Applied "
        "Intelligence 53. doi:10.1007/s10489-023-04662-w"
    ),
    "Aitchison 1982": (
        "The statistical analysis of compositional data. Journal of the Royal Statistical Society "
        "B 44. doi:10.1111/j.2517-6161.1982.tb01195.x"
    ),
    "Anders and Huber 2010": (
        "Differential expression analysis for sequence count data. Genome Biology 11. "
        "doi:10.1186/gb-2010-11-10-r106"
    ),
    "Benjamini and Hochberg 1995": (
        "Controlling the false discovery rate: a practical and powerful approach to multiple "
        "testing. Journal of the Royal Statistical Society B 57. "
        "doi:10.1111/j.2517-6161.1995.tb02031.x"
    ),
    "Breiman 2001": ("Random forests. Machine Learning 45. doi:10.1023/A:1010933404324"),
    "Breslow 1974": (
        "Covariance analysis of censored survival data. Biometrics 30. doi:10.2307/2529620"
    ),
    "Cox 1972": (
        "Regression models and life-tables. Journal of the Royal Statistical Society B 34. "
        "doi:10.1111/j.2517-6161.1972.tb00899.x"
    ),
    "Dieterle et al. 2006": (
        "Probabilistic quotient normalization as robust method to account for dilution of complex "
        "biological mixtures. Application in 1H NMR metabonomics. Analytical Chemistry 78. "
        "doi:10.1021/ac051632c"
    ),
    "Efron 1977": (
        "The efficiency of Cox's likelihood function for censored data. Journal of the American "
        "Statistical Association 72. doi:10.1080/01621459.1977.10480613"
    ),
    "Eppstein and Haake 2008": (
        "Very large scale ReliefF for genome-wide association analysis. IEEE CIBCB. "
        "doi:10.1109/CIBCB.2008.4675767"
    ),
    "Firth 1993": (
        "Bias reduction of maximum likelihood estimates. Biometrika 80. doi:10.1093/biomet/80.1.27"
    ),
    "Gilad-Bachrach et al. 2004": (
        "Margin based feature selection: theory and algorithms. International Conference on "
        "Machine Learning. doi:10.1145/1015330.1015352"
    ),
    "Granizo-Mackenzie and Moore 2013": (
        "Multiple threshold spatially uniform ReliefF for the genetic analysis of complex human "
        "diseases. EvoBIO. doi:10.1007/978-3-642-37189-9_1"
    ),
    "Greene et al. 2009": (
        "Spatially Uniform ReliefF (SURF) for computationally-efficient filtering of gene-gene "
        "interactions. BioData Mining 2. doi:10.1186/1756-0381-2-5"
    ),
    "Greene et al. 2010": (
        "The informative extremes: using both nearest and farthest individuals can improve Relief "
        "algorithms in the domain of human genetics. EvoBIO. doi:10.1007/978-3-642-12211-8_16"
    ),
    "Hall 1999": (
        "Correlation-based feature selection for machine learning. PhD thesis, University of "
        "Waikato."
    ),
    "Harrell et al. 1982": (
        "Evaluating the yield of medical tests. JAMA 247. doi:10.1001/jama.1982.03320430047030"
    ),
    "Kazemi-Nia et al. 2026": (
        "Advancing interaction-sensitive feature selection: novel Relief-based algorithms, "
        "expanded comparisons, and recommendations for biomedical data mining. arXiv:2608.28552"
    ),
    "Kira and Rendell 1992": (
        "A practical approach to feature selection. Ninth International Workshop on Machine "
        "Learning. doi:10.1016/B978-1-55860-247-2.50037-1"
    ),
    "Kononenko 1994": (
        "Estimating attributes: analysis and extensions of RELIEF. European Conference on Machine "
        "Learning. doi:10.1007/3-540-57868-4_57"
    ),
    "Kraskov et al. 2004": (
        "Estimating mutual information. Physical Review E 69. doi:10.1103/PhysRevE.69.066138"
    ),
    "Moore and White 2007": ("Tuning ReliefF for genome-wide genetic analysis. EvoBIO."),
    "Nadeau and Bengio 2003": (
        "Inference for the generalization error. Machine Learning 52. doi:10.1023/A:1024068626366"
    ),
    "Nogueira et al. 2018": (
        "On the stability of feature selection algorithms. Journal of Machine Learning Research 18."
    ),
    "Peng et al. 2005": (
        "Feature selection based on mutual information: criteria of max-dependency, max-relevance, "
        "and min-redundancy. IEEE TPAMI 27. doi:10.1109/TPAMI.2005.159"
    ),
    "Platt 1999": (
        "Probabilistic outputs for support vector machines and comparisons to regularized "
        "likelihood methods. Advances in Large Margin Classifiers."
    ),
    "Robnik-Šikonja and Kononenko 1997": (
        "An adaptation of Relief for attribute estimation in regression. International Conference "
        "on Machine Learning."
    ),
    "Ross 2014": (
        "Mutual information between discrete and continuous data sets. PLoS ONE 9. "
        "doi:10.1371/journal.pone.0087357"
    ),
    "Smyth 2004": (
        "Linear models and empirical Bayes methods for assessing differential expression in "
        "microarray experiments. Statistical Applications in Genetics and Molecular Biology 3. "
        "doi:10.2202/1544-6115.1027"
    ),
    "Stokes and Visweswaran 2012": (
        "Application of a spatially-weighted Relief algorithm for ranking genetic predictors of "
        "disease. BioData Mining 5. doi:10.1186/1756-0381-5-20"
    ),
    "Tibshirani 1996": (
        "Regression shrinkage and selection via the lasso. Journal of the Royal Statistical "
        "Society B 58. doi:10.1111/j.2517-6161.1996.tb02080.x"
    ),
    "Urbanowicz et al. 2018": (
        "Benchmarking Relief-based feature selection methods for bioinformatics data mining. "
        "Journal of Biomedical Informatics 85. doi:10.1016/j.jbi.2018.07.015"
    ),
    "Westfall and Young 1993": ("Resampling-based multiple testing. Wiley."),
    "Yu and Liu 2003": (
        "Feature selection for high-dimensional data: a fast correlation-based filter solution. "
        "International Conference on Machine Learning."
    ),
}


class Bibliography:
    """Call it with the keys that a text cites. It gives them back, and lists them afterwards."""

    def __init__(self) -> None:
        self._cited: set[str] = set()

    def __call__(self, keys: str) -> str:
        self._cited.update(keys.split("; "))
        return keys

    @property
    def entries(self) -> list[str]:
        return [f"{key}. {REFERENCES[key]}" for key in sorted(self._cited)]
