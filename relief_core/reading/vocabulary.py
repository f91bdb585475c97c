"""What the name of a column or a row suggests, in English and Chinese."""

import re
import unicodedata

import numpy as np

# The surest first. A plain target is one whatever it holds; the others must look like classes.
_PLAIN_TARGETS = (
    "class label target 类别 标签 目标 classes labels outcome diagnosis 诊断 分类 phenotype y"
).split()
_CLASS_NAMES = ("gnd species cultivar variety subtype disease cancer 分组 组别 结局 品种").split()
# These count only as a whole name: a blood group is no target.
_VAGUE_NAMES = ("group category condition status response result type 类型 结果 种类").split()
_PRIORITIES = {word: i for i, word in enumerate(_PLAIN_TARGETS + _CLASS_NAMES + _VAGUE_NAMES)}
_CLASS_WORDS = "class classes label labels type types group cluster category diagnosis tissue digit"
_CLASSES = re.compile(
    rf"\b({'|'.join(_CLASS_WORDS.split() + _CLASS_NAMES)})$|(类|类别|型|标签|组)$"
)
_BACKGROUND = set("sex gender site region race ethnicity smoker province 性别 省份 民族".split())
_REMARKS = r"comments?|notes?|remarks?|备注"
_OF_THE_RECORD = re.compile(
    r"(?i)eye|side|block?|rep(licate)?|visit|redcap_.+|.+_complete|release_status|(dye|.+_protocol)_ch\d|"
    rf"description|{_REMARKS}"
)
_BOOKKEEPING = re.compile(
    r"diagnostics_(Versions|Configuration|Image|Mask).+|general_info_.+|"
    r"__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)|"
    r"N_(unmapped|multimapping|noFeature|ambiguous)"
)
_CONTROL = (
    r"\b(controls?|ctrl|ctl|vehicle|placebo|healthy|normals?|benign|untreated|uninfected|"
    r"unaffected|unexposed|mock|sham|saline|dmso|wt|wild ?type|hc|hv)(?![a-z])"
    r"|对照|正常|健康|良性|安慰剂|假手术|野生型"
)
_NEGATION = r"(no[nt]?|without) ?|[否无非未不]"
_NEGATIVE = re.compile(
    r"n|b|false|no(?![a-z]).*|(non|not |without |[否无非未不]).*|not(?!ch).+|.*阴性.*|"
    r"(un ?(trt|stim(ulated)?|induced)|(si|sh|sg)? ?(nc|scr(amble(d)?)?)|baseline|before|"
    r"pre( ?(treatment|op|dose))?)([ \d].*)?|.+前|"
    r"(.+ )?(neg(ative)?|absent|alive|living|well)s?([ \d].*)?"
)
_TECHNICAL = set(
    "batch plate run site centre center hospital clinic lane flowcell chip scanner operator".split()
)
# These may stand beside a technical word. Any other may change its sense, as in "tumour site".
_QUALIFIERS = set(
    (
        "id no nr num number name code order day date study trial clinical medical recruitment "
        "recruiting collection seq sequencing library extraction assay analysis analytical sample "
        "lab ms pcr"
    ).split()
)
_RUN_ORDER = re.compile(
    r"((inj(ection)?|run|acq(uisition)?|analysis|analytical|measurement|sample|scan) ?)?order|"
    r"(inj(ection)?|acq(uisition)?)( ?(no|nr|number|index|sequence|time))?|run sequence|"
    r"(进样|上机|检测|测量|运行)(顺序|次序|序号)"
)
_LIFE_EVENT = re.compile(
    r"\b(dob|dod|birth|born|last|follow ?up|discharge)|出生|生日|末次|随访|出院"
)
_CHINESE_TECHNICAL = re.compile(
    r".*(批次|批号)(编?号)?|(研究|试验|分|检测|测序|样本|来源)?(中心|医院|站点|板|孔板)(编?号|名称)?"
)
_DEMOGRAPHIC = re.compile(
    r"(patient )?(age|sex|gender|年龄|性别)( (at .+|in years|years?|yrs?|y|m f|岁))?"
)
_CLINICAL = re.compile(
    r"(?i)(patient.?)?(age|sex|gender|bmi|weight|height|stage|grade|dose|smoker|smoking|rin)"
    r"([ _.(\[].*)?|(年龄|性别|体重|身高|分期|剂量|吸烟).*"
)
_TIME_UNIT = r"(time|days?|weeks?|months?|mos?|years?|yrs?|duration|length|period)"
_ENDPOINT = (
    r"((overall|\w+ free|\w+ specific) )?(surv(ival)?|follow ?up|fu|os|[dpre]fs|dss|dmfs|[pd]fi)"
)
_FOLLOW_UP = re.compile(
    rf"{_ENDPOINT}( ?(in )?{_TIME_UNIT})+|{_TIME_UNIT} (of )?{_ENDPOINT}|follow ?up|{_ENDPOINT}|"
    rf"[nt] ({_ENDPOINT}|{_TIME_UNIT})|lenfol|(s|f|fu|surv|rec|ev|event|obs|d|e|pc)time|"
    rf".+ free status {_TIME_UNIT}|"
    rf"(event|death|relapse|recurrence|progression) ?{_TIME_UNIT}|(os|[dpre]fs|dss)时间|"
    rf"(t|{_TIME_UNIT}) (to |until )?(death|event|relapse|recurrence|progression|last .+|tdm)( .+)?"
    r"|.*(生存|随访|存活|复发)(时间|期|天数|月数).*"
)
_BARE_TIME = re.compile(rf"{_TIME_UNIT}( (in )?{_TIME_UNIT})?|t\d?|stop|时间")
_EVENT = re.compile(
    r"(.+ )?(death|dead|died|deceased|mortality|event|relapse|recurrence|progression)( .+)?|"
    rf"((vital|{_ENDPOINT}) ?)?(status|stat)|e tdm|(e )?{_ENDPOINT}|"
    r"cens(or(ed|s|ing)?|dead|rec)?|(f|fu)stat|delta\d?|e|"
    r"outcome|alive|survived|.*(死亡|复发|结局|事件|(生存|随访|存活)(状态|情况)).*|状态"
)
_UNITS = set(
    (
        "patient subject participant sample case mouse animal donor person individual specimen"
    ).split()
)
_CLUSTERS = set(
    (
        "litter cage family household herd farm plot tank school machine device engine station "
        "session recording speaker user customer 窝 笼 设备 机组"
    ).split()
)
_SYMBOL = re.compile(r"[A-Z][A-Z\d.-]{1,14}|[A-Z][a-z]{1,6}\d\w*")
_GENE = re.compile(r"(?i)gene|transcript|otu|asv|tax(on|a)|\bmir|^[a-z]__|aceae|基因")
_ID_WORDS = _UNITS | set(
    (
        "id no nr num number index idx # n° sl serial row file record obs code name filename pid "
        "mrn"
    ).split()
)
_ORDINARY_ID_WORDS = re.compile(r"([aou]|ac|lip|rap|[ao]l|ov|[ua]m|[obg]r|cer|orb|^[bm])id$")
_CHINESE_ID = re.compile(
    r"(编号|序号|流水号|条码号?|[院案历诊本卡证学工样单]号|姓名|编码|电话|手机号?)$|^(样本|样品|患者|病人)$"
)
_FEATURE_WORDS = set(
    (
        "ensgene gene genes probe probeset transcript feature features symbol ensembl geneid snp "
        "otu"
    ).split()
)
# These may be what was measured, but also what it was measured in.
_ANALYTES = set(
    "protein peptide metabolite compound biochemical lipid analyte taxon asv mirna 代谢物".split()
)
_FEATURE_HEADS = re.compile(
    r"(?i)id_ref|alignment id|m/z|(wave ?(number|length)|raman shift|波数|波长).*|基因|探针|特征"
)
_ACCESSION = re.compile(r"ENS[A-Z]*[GTP]\d{6}.*|\d+\w*_at|(ILMN_|[NX][MR]_|cg|rs)\d{3}.*|hsa-.+")
# The accessions of GEO, the read archives, BioSample and TCGA, and plain numbering.
_SAMPLE_ID = re.compile(r"(GSM|[SED]R[RSX]|SAM[NED]A?)\d{3}|TCGA[-.]|(?i:sample|patient)[ _.-]?\d")
_VARIABLES = re.compile(
    r"(var(iable)?|attribute|field|parameter)s?( id| name)?|(变量|指标|字段)名?称?"
)
_FEATURE_MATRIX = re.compile(r"(?i)(train|test)?_?(x|fea(t|tures?)?)_?(train|test)?\d*")
_SPLIT = re.compile(
    r"(?i)((is|in)[ _.]?)?(train|hold.?out)|(is|in)[ _.]?(test|training)|train.?test|"
    r"(train(ing)?|test|validation)[ _.]?(set|flag)"
)
_FOLD = re.compile(r"(?i)(k|cv)?[ _.-]?(fold|split)([ _.]?id)?")
_SUBSET = re.compile(
    r"(?i)(train(ing)?|test(ing)?|val(id(ation)?)?|cal(ibration)?|dev|hold.?out)([ _]?set)?|"
    r"(训练|测试|验证)集?"
)
_ABOUT_FEATURES = re.compile(
    r"(?i)chr(om(osome)?)?|(peptide.?)?sequence.*|accession|start|end|strand|(gene.?)?length|basemean|aveexpr|log2?.?(fc|fold.?change)|lfcse|"
    r"stat|[pq].?val(ue)?|padj|adj.p.val|fdr|entrez.*|"
    r"(average |row )?(m/?z|rt|retention.time|(mono\w+.|exact.|neutral.)?mass)(.?(med|min|max))?"
    r"( ?[(\[]\w+[)\]])?|npeaks|pcgroup|charge|score|vip|(qc.)?rsd"
)
_OUTCOMES = re.compile(
    r"(?i)\b(death|dead|died|mortality|survived|respon(der|se)|event|fustat|relapsed?|"
    r"recurre(nce|d)|malignant|(tumou?r|cancer|disease) type|(test )?result$|pcr|"
    r"vital status|(os|survival) status|readmitted|churn(ed)?|fraud|cens)\b"
    r"|复发|死亡|预后|转归|转移|病理|良恶性|并发症|疗效|效果|出院(方式|情况|状态)|是否(健康|患病|存活)"
)
_MEASURED_OUTCOMES = re.compile(
    r"\b(yield|loss|price|response|activity|target|outcome)\b|收率|产率|产量|损失|价格|活性"
)
_SUMMARY = re.compile(
    r"(?i)((grand|sub) ?)?(totals?|sums?|summe|gesamt|means?|average|avg|median|s\.?d\.?|std|"
    r"stdev|min|max|count)( ?\(.*\))?[:：]?|[合总小共] ?计[:：]?|总和|平均[值数]?|均值|标准差"
)
_UNIT = re.compile(r"(?i)[(\[].*[)\]]|.*[/%°].*|[kmµμnc]?(g|l|m|mol|s)|years?|days?|units?|mmhg|-")


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"n°|#|[^\W_]+", spaced.casefold())


def _phrase(name: str) -> str:
    return " ".join(words(name))


def target_priority(name: str) -> float:
    """Low for a name that is just a word for the target, and infinite for any other."""
    return _PRIORITIES.get(name.strip().casefold(), np.inf)


def names_the_target(name: str) -> bool:
    return target_priority(name) < len(_PLAIN_TARGETS)


def is_plain_target(name: str) -> bool:
    """Whether the name alone makes a column the target. A lone "y" may be a coordinate."""
    return names_the_target(name) and len(name) > 1


def is_target_name(name: str) -> bool:
    """Whether the name is a word for the target, or is like "y_train"."""
    return names_the_target(name) or re.fullmatch(r"y_\D+", name) is not None


def names_classes(name: str) -> bool:
    return _CLASSES.search(_phrase(name)) is not None


def names_only_classes(name: str) -> bool:
    """Whether the name is like "class_label", and says no more, as "age at diagnosis" does."""
    return names_classes(name) and all(map(names_classes, words(name)))


def is_measured_outcome(name: str) -> bool:
    return _MEASURED_OUTCOMES.search(_phrase(name)) is not None


def hints_at_target(name: str) -> bool:
    hints = {*_PLAIN_TARGETS, *_CLASS_NAMES} - {"y", "分类"}
    chinese = tuple(word for word in hints if not word.isascii())
    return bool(hints.intersection(words(name))) or name.endswith(chinese)


def suggests_a_target(name: str) -> bool:
    return target_priority(name) < np.inf or hints_at_target(name) or is_outcome(name)


def is_outcome(name: str) -> bool:
    return _OUTCOMES.search(_phrase(name)) is not None and not is_background(name)


def is_background(name: str) -> bool:
    """Whether the name is of something that studies record, but seldom try to predict."""
    known = _BACKGROUND.intersection(words(name)) or _OF_THE_RECORD.fullmatch(name)
    return bool(known) or is_technical(name) or is_demographic(name)


def is_treatment(name: str) -> bool:
    return re.fullmatch(r"(?i)treat(ment)?s?|trt|rx|arms?|drug|dose|治疗|处理", name) is not None


def is_remark(name: str) -> bool:
    return re.fullmatch(_REMARKS, name, re.IGNORECASE) is not None


def is_bookkeeping(name: str) -> bool:
    """Whether a program wrote the column about its own run."""
    return _BOOKKEEPING.fullmatch(name) is not None


def is_control(label: str) -> bool:
    """Whether a class is named like a control, as "placebo" is and "not healthy" is not."""
    text = _phrase(label)
    return bool(re.search(_CONTROL, text)) and not _negates_a_control(text)


def negativity(label: str) -> int:
    """Rank a class as the one without the condition: a control first, and then a plain "no"."""
    text = _phrase(label)
    if _negates_a_control(text):
        return -1
    return 2 if is_control(label) else int(_NEGATIVE.fullmatch(text) is not None)


def _negates_a_control(text: str) -> bool:
    return re.match(rf"({_NEGATION})({_CONTROL})", text) is not None


def is_technical(name: str) -> bool:
    """Whether the name says where or in which batch a sample was measured."""
    parts = [word.removesuffix("id") or word for word in words(name)]
    if "batch" in parts or _CHINESE_TECHNICAL.fullmatch("".join(parts)):
        return True
    return bool(_TECHNICAL.intersection(parts)) and set(parts) <= _TECHNICAL | _QUALIFIERS


def is_vague_batch(name: str) -> bool:
    """A site may be a clinic, or of the body or a vineyard. A run may be a batch or a trial."""
    return words(name) in (["site"], ["run"], ["站点"])


def names_a_unit(name: str) -> bool:
    """Whether the name is of something that is measured several times, or that holds subjects."""
    is_code = is_id(name) or ends_in_id(name) or name.endswith("代码")
    return is_code or not (_UNITS | _CLUSTERS).isdisjoint(words(name))


def names_a_time(name: str) -> bool:
    """Whether the name is a time, with or without its unit."""
    return is_time(re.sub(r"[(\[（].*", "", name)) or name.endswith(
        ("时间", "时刻", "年份", "月份")
    )


def is_at_the_end(name: str) -> bool:
    """Whether a value was recorded when the follow-up ended."""
    return not {"exit", "end", "final", "last", "death", "discharge"}.isdisjoint(words(name))


def are_genes(names: np.ndarray) -> bool:
    """Whether most names are the ids or the symbols of genes or taxa."""
    some = names[:: len(names) // 200 + 1]
    stems = {re.sub(r"\d.*", "", name) for name in some}
    n_symbols = sum(_SYMBOL.fullmatch(name) is not None for name in some)
    n_ids = sum(is_accession(name) or _GENE.search(name) is not None for name in some)
    are_varied = len(stems) > 5  # unlike X1, X2 and so on
    return max(n_symbols * are_varied, n_ids) > len(some) / 2


def is_demographic(name: str) -> bool:
    return _DEMOGRAPHIC.fullmatch(_phrase(name)) is not None


def is_clinical(name: str) -> bool:
    """Whether the name is of something that is recorded about a patient, and of no gene."""
    return _CLINICAL.fullmatch(name) is not None


def is_follow_up(name: str) -> bool:
    return _FOLLOW_UP.fullmatch(_phrase(name)) is not None


def is_time(name: str) -> bool:
    """Whether the name is a time that does not say of what."""
    return _BARE_TIME.fullmatch(_phrase(name)) is not None


def is_event(name: str) -> bool:
    return _EVENT.fullmatch(_phrase(name)) is not None


def is_about_death(name: str) -> bool:
    return re.search(r"\b(os|overall|vital|death|dead)\b|死亡|生存", _phrase(name)) is not None


def is_id(name: str) -> bool:
    parts = words(name)
    if parts and ({parts[0], parts[-1]} & {"id", "identifier"} or set(parts) <= _ID_WORDS):
        return True
    joined = "".join(parts)
    return re.sub("(id|num)$", "", joined) in _ID_WORDS or _CHINESE_ID.search(joined) is not None


def ends_in_id(name: str) -> bool:
    """Whether the name is like "hospid" or "ward_id", and no word like "lipid"."""
    last = "".join(words(name)[-1:])
    return last.endswith("id") and _ORDINARY_ID_WORDS.search(last) is None


def ends_in_id_word(name: str) -> bool:
    """Whether the name is like "EmployeeNumber". So is "Mach number", so the values must agree."""
    return not _ID_WORDS.isdisjoint(words(name)[-1:])


def is_subject(name: str) -> bool:
    """Whether it is the id of a subject, so that a repeated value means a repeated measure."""
    parts = "".join(words(name))
    unit = parts in ("id", "pid", "mrn") or any(word in parts for word in _UNITS)
    return is_id(name) and (unit or not name.isascii())


def is_individual(name: str) -> bool:
    return any(word in name.casefold() for word in _UNITS - {"sample", "specimen"})


def is_date(name: str) -> bool:
    has_the_word = not {"date", "dob", "datetime", "timestamp"}.isdisjoint(words(name))
    return has_the_word or "日期" in name


def is_run_order(name: str) -> bool:
    """Whether the name is of the order in which the samples were measured."""
    return _RUN_ORDER.fullmatch(_phrase(name)) is not None


def is_life_event(name: str) -> bool:
    """Whether a date is of the subject's birth or outcome, and not of the measuring."""
    return _LIFE_EVENT.search(_phrase(name)) is not None or is_event(name)


def heads_features(name: str) -> bool:
    parts = words(name)
    listing = set(parts) <= _FEATURE_WORDS | _ID_WORDS | {"description", "accession", "set"}
    names_features = listing and bool(_FEATURE_WORDS.intersection(parts))
    return names_features or _FEATURE_HEADS.fullmatch(name) is not None


def lists_features(name: str) -> bool:
    named = _ANALYTES.intersection(word.removesuffix("s") for word in words(name))
    named |= {word for word in _ANALYTES if not word.isascii() and word in name}
    return bool(named) or heads_features(name) or name.casefold() == "accession"


def lists_variables(name: str) -> bool:
    """Whether the name heads a column of other columns' names, as in a data dictionary."""
    return _VARIABLES.fullmatch(_phrase(name)) is not None


def is_melted_key(name: str) -> bool:
    """Whether the name heads the column of a long table that says what each row measured."""
    is_generic = name.casefold() in ("name", "key", "assay", "marker", "measure", "measurement")
    return is_generic or lists_variables(name) or lists_features(name)


def is_feature_matrix(name: str) -> bool:
    """Whether a variable is named like "X", which by convention holds no labels."""
    return _FEATURE_MATRIX.fullmatch(name.split(".")[-1]) is not None


def flags_a_split(name: str) -> bool:
    """A plain "test" may be a diagnostic one, and "training" a treatment."""
    return _SPLIT.fullmatch(name) is not None


def is_fold(name: str) -> bool:
    return _FOLD.fullmatch(name) is not None


def is_subset(label: str) -> bool:
    """Whether a value names a part of a split, as "train" does."""
    return _SUBSET.fullmatch(label) is not None


def is_sample_id(text: str) -> bool:
    return _SAMPLE_ID.match(text) is not None


def describes_samples(name: str) -> bool:
    about = {"sample", "group", "treatment", "condition", "type"}.intersection(words(name))
    return bool(about) or is_id(name) or is_technical(name) or suggests_a_target(name)


def flags_artefacts(name: str) -> bool:
    """Whether the column marks the rows of a search engine's result that are no real finds."""
    return bool({"reverse", "decoy", "contaminant"}.intersection(words(name)))


def is_accession(text: str) -> bool:
    """Whether the text is the id of a gene, a probe or a variant."""
    return _ACCESSION.fullmatch(text) is not None


def describes_features(name: str) -> bool:
    """Whether the name is of a feature annotation in an expression or peak table."""
    return _ABOUT_FEATURES.fullmatch(name) is not None


def is_summary(text: str) -> bool:
    return _SUMMARY.fullmatch(text) is not None


def is_unit(text: str) -> bool:
    return _UNIT.fullmatch(text) is not None
