"""Where Java and C# depart from the rules in members.py, nearly always to keep a name that a release has published."""

from dataclasses import dataclass

# Jobs on several ranks are not started from Java or C#, so SWIG skips these structs too.
CLUSTER_STRUCTS = {"gpualgo_transport_t", "gpualgo_mpi_place_t"}

# C types that get no generated type. Hand-written code replaces their numbers and pointers by names and arrays.
NOT_GENERATED = CLUSTER_STRUCTS | {
    "gpualgo_memory_t",
    "gpualgo_device_info_t",
    "knn_rows_t",
    "ps_includes_t",
    "ps_model_info_t",
    "ps_initial_membrane_t",
    "ps_rule_t",
    "ps_step_t",
    "ps_formula_info_t",
}

# Options whose public member is hand-written. The generated code gets the C value from `nativeScale(call)` and so on.
HAND_WRITTEN_OPTIONS = {"mss_options_t.scale", "ps_load_options_t.definitions", "ps_load_options_t.includes"}

# Result fields that only give the size of an array to another C function.
HIDDEN_FIELDS = {"ps_summary_t.environment_size"}

# The class in which an options struct's fields go, if it is not named after the struct.
MERGED_OPTIONS = {"mss_file_options_t": "mss_options_t"}

CSHARP_NAMES = {
    "gpualgo_type_t": "ElementType",
    "GPUALGO_UINT8": "UInt8",
    "GPUALGO_BFLOAT16": "BFloat16",
    "ps_charge_t": "Charge",
    "PS_FORMAT_PLINGUA": "PLingua",
    "knn_read_options_t.model": "QueriesFor",
    "mss_result_info_t": "MssInfo",
}

JAVA_NAMES = {
    "gpualgo_type_t": "ElementType",
    "ps_charge_t": "Charge",
    "ps_charge_rule_t": "PsModel.ChargeRule",
    "ps_format_t": "PsModel.Format",
    "ps_model_kind_t": "PsModel.Kind",
    "ps_tally_t": "PsModel.Tally",
    "ps_rule_kind_t": "PsRule.Kind",
    "ps_answer_t": "PsSystem.Answer",
    "ps_policy_t": "PsSystem.Policy",
    "ps_stop_t": "PsSystem.Stop",
    "ps_summary_t": "PsSystem.Summary",
    "ps_verdict_t": "PsSystem.Verdict",
    "ps_totals_info_t": "PsTotals.Info",
    "knn_labels_t": "KnnTable.Labels",
    "knn_table_info_t": "KnnTable.Info",
    "knn_metric_t": "KnnModel.Metric",
    "knn_model_info_t": "KnnModel.Info",
    "knn_report_t": "KnnModel.Report",
    "knn_scaling_t": "KnnModel.Scaling",
    "knn_score_t": "KnnEvaluation.Score",
    "knn_read_options_t.labels_path": "labelsFile",
    "knn_read_options_t.model": "queriesFor",
    "mss_block_t": "Mss.Block",
    "mss_answer_t": "MssResult.Answer",
    "mss_field_t": "MssResult.Field",
    "mss_list_t": "MssResult.Listing",
    "mss_result_info_t": "MssResult.Info",
}

# Methods of generated Java records, which cannot be partial as C#'s are.
JAVA_METHODS = {"ps_summary_t": "public boolean halted() { return stop == Stop.HALTED; }\n"}

# Fields that the bindings show with another C type than the header's.
FIELD_TYPES = {
    "knn_query_options_t.threads_per_block": "int32_t",
    "mss_block_t.dimensions": "int32_t",
    "mss_file_options_t.raw_type": "gpualgo_type_t",
}


@dataclass(frozen=True)
class Group:
    """Several C fields shown as one small hand-written record, such as a start and an end as a Range."""

    name: str
    record: str  # Java nests it beside the result that holds it; C# puts the engine's name before it.
    fields: tuple[str, ...]
    doc: str
    optional: bool = False  # The group is null when its first field is 0.


def _range(name: str, doc: str) -> Group:
    return Group(name, "Range", (f"{name}_start", f"{name}_end"), doc)


def _outcome(name: str, doc: str) -> Group:
    return Group(name, "Outcome", (name, f"{name}_seed"), doc)


GROUPS = {
    "mss_answer_t": (
        _range("longest", "The longest segment with the greatest sum; of equals, the leftmost."),
        _range("shortest", "The shortest segment with the greatest sum; of equals, the leftmost."),
        _range("longest_region", "The leftmost longest region, if regions were asked for."),
        _range("shortest_region", "The leftmost shortest region, if regions were asked for."),
    ),
    "ps_summary_t": (
        Group(
            "competition",
            "Competition",
            ("competition_step", "competing_rule", "rival_rule"),
            "The first step that had more than one maximal choice, or NULL if no step had.",
            optional=True,
        ),
    ),
    "ps_tally_t": (
        _outcome("yes", "The runs that halted with the answer yes."),
        _outcome("no", "The runs that halted with the answer no."),
        _outcome("unanswered", "The runs that halted with PS_ANSWER_NONE."),
        _outcome("unfinished", "The runs that reached the step limit."),
    ),
}

# The constructors' parameters of released records, which can never change. Other fields become further members.
# The two options structs are records in C# only.
COMPONENTS = {
    "ps_options_t": "policy seed spread_from",
    "ps_summary_t": "steps stop answer verdict membranes peak_membranes competition policy seed seconds backend",
    "ps_tally_t": "yes no unanswered unfinished competed fewest_steps most_steps seconds backend",
    "knn_query_options_t": "weights ties strategy threads_per_block",
    "knn_table_info_t": "rows features nominal_features classes dropped_rows imputed_values type labels",
    "knn_model_info_t": "rows features classes type labels metric scaling",
    "knn_report_t": "seconds backend exact_distances exhaustive_queries shards",
    "knn_score_t": "k rows classes correct accuracy mean_absolute_error root_mean_squared_error r_squared",
    "mss_result_info_t": "records scale rounded seconds backend",
    "mss_answer_t": "length sum longest shortest disjoint mean regions longest_region shortest_region "
    "gc_score at_score",
    "mss_block_t": "sum front back top bottom left right layers rows columns dimensions scale rounded seconds backend",
}
