/** @file
 * A P system before it runs: its alphabet, membrane tree, initial multisets and rules.
 * Load one from a file or build it by calls, then simulate it with gpualgo/ps.h. One model can start many runs.
 *
 * Objects, labels, membranes and rules are numbered from 0 in the order they first appear, and keep their numbers.
 * Membrane 0 is the skin, or the environment: see ps_model_kind_t.
 * A name is any non-empty text, such as "x{1,2}", except "#" for an object.
 * Strings returned from a model are valid until it is changed or destroyed. */
#ifndef GPUALGO_PS_MODEL_H
#define GPUALGO_PS_MODEL_H

#include "gpualgo.h"

#ifdef __cplusplus
extern "C" {
#endif

/** In place of an object or a membrane: there is none. */
#define PS_NONE (-1)

/** A P system's definition. */
typedef struct ps_model ps_model_t;

/** The kinds of P system. In a tissue and in PS_MODEL_KIND_INFINITE_ENVIRONMENT, membrane 0 is the environment. Its
 * objects in the model are unlimited, and its objects in a running system are the counted ones. In a spiking system
 * too, membrane 0 is the environment. Since 1.1. */
typedef enum ps_model_kind GPUALGO_ENUM_BASE {
  PS_MODEL_KIND_ACTIVE_MEMBRANES = 0,  /**< P-Lingua's `membrane_division`. */
  PS_MODEL_KIND_TISSUE_DIVISION = 1,   /**< `tissue_psystems`: cells exchange objects, and divide. */
  PS_MODEL_KIND_TISSUE_SEPARATION = 2, /**< `TSCS`: cells exchange objects, and separate. */
  PS_MODEL_KIND_TRANSITION = 3,        /**< `transition`: cooperative rewriting, with priorities and dissolution. */
  PS_MODEL_KIND_SYMPORT_ANTIPORT = 4,  /**< `symport_antiport`: objects cross membranes unchanged. */
  /** `infEnv_symport_antiport`: symport/antiport with division, in an environment with unlimited objects. */
  PS_MODEL_KIND_INFINITE_ENVIRONMENT = 5,
  /** `probabilistic`: rules have probabilities, and the children of membrane 0 are environments. An environment that is
   * added by a call is named by its label. */
  PS_MODEL_KIND_PROBABILISTIC = 6,
  PS_MODEL_KIND_SPIKING = 7 /**< `spiking_psystems`: neurons send spikes along synapses. */
} ps_model_kind_t;

/** The electrical charge of a membrane. */
typedef enum ps_charge GPUALGO_ENUM_BASE {
  PS_CHARGE_NEUTRAL = 0, /**< No charge, written `[ ]` in P-Lingua. */
  PS_CHARGE_PLUS = 1,    /**< Positive, written `+[ ]`. */
  PS_CHARGE_MINUS = 2    /**< Negative, written `-[ ]`. */
} ps_charge_t;

/** The kinds of rule. Active membranes have the first five. */
typedef enum ps_rule_kind GPUALGO_ENUM_BASE {
  PS_RULE_EVOLUTION = 0,   /**< `[a --> b, c]'h` rewrites an object inside its membrane. */
  PS_RULE_SEND_IN = 1,     /**< `a []'h --> [b]` takes an object from the parent. */
  PS_RULE_SEND_OUT = 2,    /**< `[a]'h --> [] b` gives an object to the parent, or to the environment. */
  PS_RULE_DISSOLUTION = 3, /**< `[a]'h --> b` removes the membrane, and leaves its contents to the parent. */
  PS_RULE_DIVISION = 4,    /**< `[a]'h --> [b] [c]` replaces the membrane with two copies. */
  PS_RULE_EXCHANGE = 5,    /**< `[u]'i <--> [v]'j` swaps objects between two cells of a tissue. Since 1.1. */
  PS_RULE_SEPARATION = 6,  /**< `[a]'h --> [] []` deals a cell's objects to two cells. Since 1.1. */
  PS_RULE_TRANSITION = 7,  /**< Any rule of a transition system, such as `[u []'j --> v [w]'j]'h`. Since 1.1. */
  PS_RULE_TRANSPORT = 8,   /**< `u [v]'h --> v [u]'h` is symport or antiport across a membrane. Since 1.1. */
  PS_RULE_SKELETON = 9,    /**< `u [v]'h --> w [x]'h :: p` rewrites objects in and around a membrane. Since 1.1. */
  PS_RULE_MOVE = 10,       /**< `[[x]'e --> [y]'f]'h :: p` moves objects between environments. Since 1.1. */
  PS_RULE_FIRING = 11,     /**< `[a*c --> a*p]'h "E" :: d` sends spikes along a neuron's synapses. Since 1.1. */
  PS_RULE_FORGETTING = 12  /**< `[a*c --> #]'h "E"` removes spikes from a neuron. Since 1.1. */
} ps_rule_kind_t;

/** The formats of model files. */
typedef enum ps_format GPUALGO_ENUM_BASE {
  PS_FORMAT_AUTO = 0,    /**< The contents decide when reading, and the path's extension when saving. */
  PS_FORMAT_PLINGUA = 1, /**< `.pli` source, in the dialect of pLinguaCore or of P-Lingua 5. */
  PS_FORMAT_XML = 2,     /**< `.xml`: pLinguaCore's two layouts are read, and the newer is written. */
  PS_FORMAT_BINARY = 3   /**< `.bin`, as pLinguaCore writes it. */
} ps_format_t;

/** Which of the evolution rules that a membrane applies in one step sets its charge, if no rule of another kind does.
 * Under PS_POLICY_RANDOM, "the latest" becomes "any". Since 1.1. */
typedef enum ps_charge_rule GPUALGO_ENUM_BASE {
  /** The latest rule that changes the charge wins. This is the default for P-Lingua 5, `.bin` and building by calls. */
  PS_CHARGE_RULE_LATEST_CHANGE = 0,
  /** The latest rule wins, even if it keeps the charge. This is the default for pLinguaCore's dialect and XML. */
  PS_CHARGE_RULE_LATEST_RULE = 1
} ps_charge_rule_t;

/** Whether `@include` may read files. P-Lingua 5's model files, such as "membrane_division_model.pli", are built in.
 * While includes are on, a file of such a name that defines another model is refused. */
typedef enum ps_includes GPUALGO_ENUM_BASE {
  PS_INCLUDES_DEFAULT = 0, /**< A model loaded from a file may include files, and one parsed from memory may not. */
  PS_INCLUDES_ON = 1,      /**< `@include` reads files. */
  PS_INCLUDES_OFF = 2      /**< An `@include` that would read a file is an error. */
} ps_includes_t;

/* ---- Loading ---- */

/** Options of ps_model_load() and ps_model_parse(). */
typedef struct ps_load_options {
  int64_t struct_size;    /**< The size of this struct, as GPUALGO_INIT() sets it. */
  ps_format_t format;     /**< The format of the input. By default the contents decide. */
  ps_includes_t includes; /**< Whether `@include` may read files. */
  /** P-Lingua assignments, such as "n = 6; w{1} = 4", that replace the program's own assignments to those globals.
   * Naming a global that the program neither sets nor reads is an error. NULL means none. */
  const char* definitions;
  /** For a model parsed from memory: the file name that messages use and that `@include` is relative to. */
  const char* name;
  /** A file of more such assignments: lines like "n = 6", or a table of names and values. `definitions` override it.
   * Since 1.1. */
  const char* parameters_path;
  int64_t seed; /**< The seed of P-Lingua's `random(n)`, which is drawn while the model is read. Since 1.1. */
} ps_load_options_t;

/** Reads a model from a file, which may be compressed with gzip. `options` may be NULL.
 *
 * Fails with GPUALGO_BAD_INPUT and the line and column or byte offset; with GPUALGO_UNSUPPORTED for another kind of
 * P system; and with GPUALGO_LIMIT_EXCEEDED past a limit of the context. An exact repeat of a rule is kept once.
 * Warns of rules and multisets for a label that no membrane has. */
GPUALGO_API gpualgo_status_t ps_model_load(const gpualgo_context_t* context, const char* path,
                                           const ps_load_options_t* options, ps_model_t** out_model);

/** Reads a model from `size` bytes in memory, as ps_model_load() reads a file's contents. */
GPUALGO_API gpualgo_status_t ps_model_parse(const gpualgo_context_t* context, const void* bytes, int64_t size,
                                            const ps_load_options_t* options, ps_model_t** out_model);

/** Frees the model. NULL is allowed. */
GPUALGO_API void ps_model_destroy(ps_model_t* model);

/* ---- Building ----
 * A failed call adds no membrane, rule or copy of an object. Rules are chosen in the order they were added. */

/** An empty model of active membranes. It needs a skin before it can run or be saved. */
GPUALGO_API gpualgo_status_t ps_model_create(ps_model_t** out_model);

/** An independent copy, for giving one model several inputs. */
GPUALGO_API gpualgo_status_t ps_model_copy(const ps_model_t* model, ps_model_t** out_model);

/** Changes the kind of a model that has no rules yet. Any kind but active membranes starts with the charge rule
 * PS_CHARGE_RULE_LATEST_RULE. Since 1.1. */
GPUALGO_API gpualgo_status_t ps_model_set_kind(ps_model_t* model, ps_model_kind_t kind);

/** Adds the last child of `parent`. The first membrane, and only that one, has the parent PS_NONE.
 * `out_membrane` may be NULL. */
GPUALGO_API gpualgo_status_t ps_model_add_membrane(ps_model_t* model, int32_t parent, const char* label,
                                                   ps_charge_t charge, int32_t* out_membrane);

/** Puts `counts[i]` more copies of `objects[i]` into one membrane. NULL for `counts` means one of each. */
GPUALGO_API gpualgo_status_t ps_model_add_objects(ps_model_t* model, int32_t membrane, const char* const* objects,
                                                  const int64_t* counts, int64_t size);

/** Adds a multiset in P-Lingua's notation, such as "x{1,2}, fuel*30", to every membrane that has `label`.
 * In a probabilistic model, the label "2,101" stands for the membrane 2 of the environment 101.
 * Fails with GPUALGO_INVALID_ARGUMENT if none has. */
GPUALGO_API gpualgo_status_t ps_model_add_input(const gpualgo_context_t* context, ps_model_t* model, const char* label,
                                                const char* multiset);

/** Adds rules of the model's kind, written in pLinguaCore's dialect and separated by semicolons, such as
 * "[a{i}, b]'1 <--> [c*2]'0 : 1 <= i <= 9". `@ms1 += ...` and `@ms2 += ...` extend the alphabets of separation.
 * Fails with GPUALGO_BAD_INPUT and the line and column. Since 1.1. */
GPUALGO_API gpualgo_status_t ps_model_add_rules(const gpualgo_context_t* context, ps_model_t* model, const char* rules);

/** Adds the rule `[trigger --> objects]'label`, with the products given as for ps_model_add_objects(). `new_charge` is
 * usually `charge`. The membrane takes another charge unless a rule of the same step wins: see ps_charge_rule_t. */
GPUALGO_API gpualgo_status_t ps_model_add_evolution(ps_model_t* model, const char* label, ps_charge_t charge,
                                                    const char* trigger, ps_charge_t new_charge,
                                                    const char* const* objects, const int64_t* counts, int64_t size);

/** Adds the rule `trigger []'label --> [product]`. A NULL product means none. */
GPUALGO_API gpualgo_status_t ps_model_add_send_in(ps_model_t* model, const char* label, ps_charge_t charge,
                                                  const char* trigger, ps_charge_t new_charge, const char* product);

/** Adds the rule `[trigger]'label --> [] product`. A NULL product means none. */
GPUALGO_API gpualgo_status_t ps_model_add_send_out(ps_model_t* model, const char* label, ps_charge_t charge,
                                                   const char* trigger, ps_charge_t new_charge, const char* product);

/** Adds the rule `[trigger]'label --> product`. A NULL product means none. */
GPUALGO_API gpualgo_status_t ps_model_add_dissolution(ps_model_t* model, const char* label, ps_charge_t charge,
                                                      const char* trigger, const char* product);

/** Adds the rule `[trigger]'label --> [product] [second_product]`. A NULL product means none. */
GPUALGO_API gpualgo_status_t ps_model_add_division(ps_model_t* model, const char* label, ps_charge_t charge,
                                                   const char* trigger, ps_charge_t new_charge, const char* product,
                                                   ps_charge_t second_charge, const char* second_product);

/** Replaces the charge rule that the model has from its source. Since 1.1. */
GPUALGO_API gpualgo_status_t ps_model_set_charge_rule(ps_model_t* model, ps_charge_rule_t rule);

/** Sets the rounds in which DCBA shares objects out among the competing blocks of a probabilistic model, from 0 to
 * 1000. A new model has 1. Fails with GPUALGO_INVALID_ARGUMENT for a model of another kind. Since 1.1. */
GPUALGO_API gpualgo_status_t ps_model_set_rounds(ps_model_t* model, int32_t rounds);

/* ---- Reading back ----
 * Functions with a `capacity` fill that many entries at most, and set `out_size` to the number that there are. */

/** The sizes of a model. */
typedef struct ps_model_info {
  int64_t struct_size; /**< The size of this struct, as GPUALGO_INIT() sets it. */
  int64_t objects;     /**< The number of objects in the alphabet. */
  int64_t labels;      /**< The number of distinct labels. */
  int64_t membranes;   /**< The number of initial membranes, the skin included. */
  int64_t rules;       /**< The number of rules. */
} ps_model_info_t;

/** Fills `info`, which GPUALGO_INIT() has prepared. */
GPUALGO_API gpualgo_status_t ps_model_get_info(const ps_model_t* model, ps_model_info_t* info);

/** Sets `out_equal` to 1 if two models have the same initial membranes and the same rules, in the same order, and
 * otherwise to 0. Names are compared by their text. Source lines and the charge rule are not compared. Since 1.1. */
GPUALGO_API gpualgo_status_t ps_model_equals(const ps_model_t* model, const ps_model_t* other, int32_t* out_equal);

/** The model's kind. Since 1.1. */
GPUALGO_API gpualgo_status_t ps_model_get_kind(const ps_model_t* model, ps_model_kind_t* out_kind);

/** The model's charge rule. Since 1.1. */
GPUALGO_API gpualgo_status_t ps_model_get_charge_rule(const ps_model_t* model, ps_charge_rule_t* out_rule);

/** The path of a file that `@include` read, counted from 0; NULL past the last. Since 1.1. */
GPUALGO_API const char* ps_model_included_file(const ps_model_t* model, int32_t file);

/** The name of an object, or NULL if there is no such number. */
GPUALGO_API const char* ps_model_object_name(const ps_model_t* model, int32_t object);
/** The name of a label, or NULL if there is no such number. */
GPUALGO_API const char* ps_model_label_name(const ps_model_t* model, int32_t label);

/** The number of an object, or PS_NONE if there is no such name. */
GPUALGO_API int32_t ps_model_find_object(const ps_model_t* model, const char* name);
/** The number of a label, or PS_NONE if there is no such name. */
GPUALGO_API int32_t ps_model_find_label(const ps_model_t* model, const char* name);

/** A membrane of the initial configuration, without its objects. */
typedef struct ps_initial_membrane {
  int64_t struct_size; /**< The size of this struct, as GPUALGO_INIT() sets it. */
  int32_t parent;      /**< The number of the parent, which is an earlier membrane, or PS_NONE for the skin. */
  int32_t label;       /**< The number of the membrane's label. */
  ps_charge_t charge;  /**< The membrane's initial charge. */
  int32_t reserved;    /**< Fills the padding, so that a later field makes the struct larger. Since 1.1. */
} ps_initial_membrane_t;

/** Describes one initial membrane in `info`, which GPUALGO_INIT() has prepared. */
GPUALGO_API gpualgo_status_t ps_model_get_membrane(const ps_model_t* model, int32_t membrane,
                                                   ps_initial_membrane_t* info);

/** The initial multiset of a membrane, in rising order of object. */
GPUALGO_API gpualgo_status_t ps_model_get_objects(const ps_model_t* model, int32_t membrane, int32_t* out_objects,
                                                  int64_t* out_counts, int64_t capacity, int64_t* out_size);

/** A rule. Except for separation and the first five kinds, `trigger` and the products are PS_NONE, and
 * ps_model_get_rule_text() gives the whole rule. */
typedef struct ps_rule {
  int64_t struct_size;    /**< The size of this struct, as GPUALGO_INIT() sets it. */
  ps_rule_kind_t kind;    /**< What the rule does. */
  int32_t label;          /**< The number of the label of the membranes that the rule applies to. */
  ps_charge_t charge;     /**< The charge that a membrane needs for the rule to apply. */
  int32_t trigger;        /**< The number of the object that the rule consumes. */
  ps_charge_t new_charge; /**< The charge that the rule leaves; for division, that of the first daughter. */
  /** The number of the object that the rule makes, or PS_NONE; for division, that of the first daughter. It is PS_NONE
   * for evolution, whose products ps_model_get_products() gives. */
  int32_t product;
  ps_charge_t second_charge; /**< The charge of a division's second daughter. */
  int32_t second_product;    /**< The number of the object that a division's second daughter gets, or PS_NONE. */
  const char* file;          /**< The file that the rule was read from, or NULL for a rule added by a call. */
  int64_t line;              /**< The rule's line in that file, or 0 if the source has no lines. */
} ps_rule_t;

/** Describes one rule in `info`, which GPUALGO_INIT() has prepared. */
GPUALGO_API gpualgo_status_t ps_model_get_rule(const ps_model_t* model, int64_t rule, ps_rule_t* info);

/** The products of an evolution rule, in rising order of object; none for other kinds. */
GPUALGO_API gpualgo_status_t ps_model_get_products(const ps_model_t* model, int64_t rule, int32_t* out_objects,
                                                   int64_t* out_counts, int64_t capacity, int64_t* out_size);

/** The rule in P-Lingua's notation. Like snprintf(), it ends what fits with a zero byte that `out_size` leaves out. */
GPUALGO_API gpualgo_status_t ps_model_get_rule_text(const ps_model_t* model, int64_t rule, char* out_text,
                                                    int64_t capacity, int64_t* out_size);

/* ---- Saving ----
 * What the format cannot hold, such as a count above 65535 in `.bin`, fails with GPUALGO_UNSUPPORTED. */

/** Writes the model to a file, which appears whole or not at all. */
GPUALGO_API gpualgo_status_t ps_model_save(const gpualgo_context_t* context, const ps_model_t* model, const char* path,
                                           ps_format_t format);

/** Writes the model into memory, in a named format. A `capacity` of 0 asks for the size. Any other capacity that is
 * too small fails with GPUALGO_INVALID_ARGUMENT, and also sets `out_size`. */
GPUALGO_API gpualgo_status_t ps_model_serialize(const gpualgo_context_t* context, const ps_model_t* model,
                                                ps_format_t format, void* out_bytes, int64_t capacity,
                                                int64_t* out_size);

#ifdef __cplusplus
}
#endif
#endif
