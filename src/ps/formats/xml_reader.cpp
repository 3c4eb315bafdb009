// pLinguaCore's XML: the layout it writes (cell_like_psystem) and the older one it reads (active_membrane_psystem).
// Anything unknown is an error, since skipping it could drop a rule or an object.
#include <algorithm>
#include <initializer_list>
#include <map>
#include <new>
#include <pugixml.hpp>

#include "ps/formats/formats.hpp"
#include "ps/formats/reader_support.hpp"

namespace gpualgo::ps {
namespace {

using Node = pugi::xml_node;
using Words = std::initializer_list<std::string_view>;

bool among(Words words, std::string_view word) { return std::ranges::find(words, word) != words.end(); }
bool is(Node node, std::string_view name) { return node.name() == name; }

// pugixml's copy of the text, its elements and runs of text, and its attributes.
int64_t document_bytes(std::string_view text) {
  constexpr int64_t kBytesPerNode = 64;
  constexpr int64_t kBytesPerAttribute = 40;
  int64_t nodes = 0;
  char previous = 0;
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) <= ' ') continue;
    nodes += (previous == '<' && byte != '/') || (previous == '>' && byte != '<') ? 1 : 0;
    previous = byte;
  }
  return std::ssize(text) + kBytesPerNode * nodes + kBytesPerAttribute * std::ranges::count(text, '=');
}

class XmlReader {
 public:
  explicit XmlReader(Input& input) : sources_(input.job()), source_(sources_.add(input, input.name())) {}

  Model read() {
    const Node root = parse();
    const bool older = is(root, "active_membrane_psystem");
    const bool is_known = older || is(root, "cell_like_psystem");
    if (std::string_view(root.name()).ends_with("psystem")) {
      const char* const unnamed = is_known ? kActiveModelName.data() : root.name();
      model_.kind = kind_named(sources_.place(at(root)), root.attribute("model").as_string(unnamed));
    }
    if (has_fixed_structure(model_.kind)) {
      fail_at(sources_.place(at(root)), GPUALGO_UNSUPPORTED, "the model {} is read only from P-Lingua source, not XML",
              traits_of(model_.kind).model_name);
    }
    if (!is_known) {
      sources_.reject(at(root), "expected <cell_like_psystem> or <active_membrane_psystem>, found {}",
                      excerpt(root.name()));
    }
    read_charge_rule(root);
    if (older && !is_active()) sources_.reject(at(root), "<active_membrane_psystem> holds only active membranes");
    if (model_.kind == SystemKind::transition) model_.dissolves_once = flag(root, kDissolvesOnceAttribute, "true");
    if (model_.kind == SystemKind::tissue_separation) {
      require_children(root, {"init_config", "multisets", "rules", kAlphabetElements[0], kAlphabetElements[1]});
      read_alphabets(root);
    } else {
      require_children(root, {"init_config", "multisets", "rules"});
    }
    const Node configuration = required_child(root, "init_config");
    allow(configuration, {}, {"membrane"});
    read_tree(required_child(configuration, "membrane"));
    read_label_multisets(optional_child(root, "multisets"));
    for (const Node rules : root.children("rules")) {
      for (const Node rule : rules) add_rule(older ? older_rule(rule) : newer_rule(rule), rule);
    }
    return std::move(model_);
  }

 private:
  Node parse() {
    sources_.watch([this, document = document_bytes(source_.text)] {
      return document + bytes_of_structure(model_) + rules_.bytes() + term_bytes_;
    });
    sources_.poll(source_.offset(0));
    // Text that the context's encoding has converted is UTF-8, whatever it still declares.
    const pugi::xml_encoding encoding = sources_.job().encoding().empty() ? pugi::encoding_auto : pugi::encoding_utf8;
    const pugi::xml_parse_result result = document_.load_buffer(source_.text.data(), source_.text.size(),
                                                                pugi::parse_default | pugi::parse_doctype, encoding);
    if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
    if (!result) {
      sources_.reject(source_.offset(static_cast<size_t>(result.offset)), "malformed XML: {}",
                      lower_case(result.description()));
    }
    const Node root = document_.document_element();
    for (const Node node : document_) {
      if (node.type() == pugi::node_doctype && std::string_view(node.value()).find("<!ENTITY") != std::string::npos) {
        fail_at(sources_.place(at(node)), GPUALGO_UNSUPPORTED, "XML entities are not expanded; write them out");
      }
      if (node.type() == pugi::node_element && node != root) sources_.reject(at(node), "a second root element");
    }
    return root;
  }

  bool is_active() const { return model_.kind == SystemKind::active_membranes; }

  Offset at(Node node) const {
    const ptrdiff_t bracket = node.type() == pugi::node_element ? 1 : 0;
    return source_.offset(static_cast<size_t>(std::max<ptrdiff_t>(node.offset_debug() - bracket, 0)));
  }

  // ---- The shape of elements ----

  [[noreturn]] void reject_child(Node child) const {
    if (is(child, "inner_rule_membranes")) {
      fail_at(sources_.place(at(child)), GPUALGO_UNSUPPORTED, "membranes nested in a rule are not supported");
    }
    const bool element = child.type() == pugi::node_element;
    sources_.reject(at(child), "unexpected {} {} in <{}>", element ? "element" : "text",
                    excerpt(element ? child.name() : child.value()), child.parent().name());
  }

  void require_children(Node node, Words children) const {
    for (const Node child : node) {
      if (!among(children, child.name())) reject_child(child);
    }
  }

  void allow(Node node, Words attributes, Words children) const {
    if (++elements_ % 1024 == 0) sources_.poll(at(node));
    for (const pugi::xml_attribute attribute : node.attributes()) {
      const std::string_view name = attribute.name();
      if ((name == "priority" && model_.kind != SystemKind::transition) || name == "ratio") {
        fail_at(sources_.place(at(node)), GPUALGO_UNSUPPORTED, "a rule's {} belongs to another model", name);
      }
      if (!among(attributes, name) || node.attribute(attribute.name()) != attribute) {
        sources_.reject(at(node), "unexpected attribute {} on <{}>", excerpt(name), node.name());
      }
    }
    require_children(node, children);
  }

  Node optional_child(Node node, const char* name) const {
    const Node child = node.child(name);
    if (const Node extra = child.next_sibling(name))
      sources_.reject(at(extra), "<{}> has a second <{}>", node.name(), name);
    return child;
  }

  Node required_child(Node node, const char* name) const {
    const Node child = optional_child(node, name);
    if (!child) sources_.reject(at(node), "<{}> has no <{}>", node.name(), name);
    return child;
  }

  // ---- Attributes ----

  int64_t integer(Node node, const char* name, int64_t absent) const {
    const pugi::xml_attribute attribute = node.attribute(name);
    if (!attribute) return absent;
    const std::optional<int64_t> value = parse_integer(trim(attribute.value(), " "));
    if (!value) {
      sources_.reject(at(node), "the {} {} is not a whole number of 64 bits", name, excerpt(attribute.value()));
    }
    return *value;
  }

  Charge charge(Node node) const {
    const std::string_view text = trim(node.attribute("charge").value(), " ");
    const int64_t sign = text == "+" ? 1 : text == "-" ? -1 : integer(node, "charge", 0);
    return sign > 0 ? Charge::plus : sign < 0 ? Charge::minus : Charge::neutral;
  }

  bool flag(Node node, const char* name, const char* absent) const {
    const std::string value = lower_case(trim(node.attribute(name).as_string(absent), " "));
    if (value != "true" && value != "false") {
      sources_.reject(at(node), "{} is {}: expected true or false", name, excerpt(value));
    }
    return value == "true";
  }

  int32_t priority(Node rule) const {
    const int64_t value = integer(rule, "priority", kNoPriority);
    if (value < INT32_MIN || value > INT32_MAX)
      sources_.reject(at(rule), "the priority {} does not fit 32 bits", value);
    return static_cast<int32_t>(value);
  }

  void read_charge_rule(Node root) {
    const pugi::xml_attribute rule = root.attribute(kChargeRuleAttribute);
    if (!rule.empty() && rule.value() != kLatestChange) {
      sources_.reject(at(root), "{} is {}: expected {}", kChargeRuleAttribute, excerpt(rule.value()), kLatestChange);
    }
    model_.charge_rule = rule.empty() ? ChargeRule::latest_rule : ChargeRule::latest_change;
  }

  int32_t intern(Names& names, Node node, const char* attribute) const {
    const std::string_view name = node.attribute(attribute).value();
    if (name.empty()) sources_.reject(at(node), "<{}> has no {}", node.name(), attribute);
    sources_.require_within(GPUALGO_LIMIT_NAME_BYTES, std::ssize(name), at(node));
    const int32_t id = names.intern(name);
    sources_.require_within(GPUALGO_LIMIT_RULES, names.size(), at(node));
    return id;
  }

  LabelId label(Node node) { return intern(model_.labels, node, "label"); }

  void add_term(Multiset& terms, Node node, const char* attribute) {
    const int64_t count = integer(node, "multiplicity", 1);
    if (count < 0) sources_.reject(at(node), "the multiplicity {} is negative", count);
    if (node.attribute(attribute).value() == std::string_view("#")) return;
    terms.push_back({intern(model_.objects, node, attribute), count});
  }

  // ---- The initial configuration ----

  void add_objects(Multiset& terms, Node multiset) {
    for (const Node object : multiset) {
      allow(object, {"name", "multiplicity"}, {});
      add_term(terms, object, "name");
      if (model_.rules.size() == 0) term_bytes_ += kBytesPerTerm;  // The list of rules counts its own.
    }
  }

  Multiset objects_in(Node node) {
    Multiset terms;
    for (const Node multiset : node.children("multiset")) {
      allow(multiset, {}, {"object"});
      add_objects(terms, multiset);
    }
    normalize_at(terms, model_.objects, sources_, at(node));
    return terms;
  }

  void read_tree(Node skin) {
    int32_t parent = -1;
    for (Node node = skin;;) {
      allow(node, {"label", "charge"}, {"membrane", "multiset"});
      model_.membranes.push_back({parent, label(node), charge(node), objects_in(node)});
      sources_.require_within(GPUALGO_LIMIT_RULES, std::ssize(model_.membranes), at(node));
      if (const Node child = node.child("membrane")) {
        parent = static_cast<int32_t>(model_.membranes.size() - 1);
        node = child;
        continue;
      }
      for (; node != skin && !node.next_sibling("membrane"); node = node.parent()) {
        parent = model_.membranes[static_cast<size_t>(parent)].parent;
      }
      if (node == skin) return;
      node = node.next_sibling("membrane");
    }
  }

  void read_label_multisets(Node multisets) {
    allow(multisets, {}, {"multiset"});
    std::map<LabelId, GivenObjects> by_label;
    for (const Node multiset : multisets) {
      allow(multiset, {"label"}, {"object"});
      add_objects(by_label.try_emplace(label(multiset), GivenObjects{at(multiset)}).first->second.terms, multiset);
    }
    const auto label_of = [&](size_t membrane) { return model_.membranes[membrane].label; };
    add_by_label(model_, std::move(by_label), model_.labels, label_of, sources_, at(multisets));
  }

  void read_alphabets(Node root) {
    for (const size_t cell : {0, 1}) {
      const Node alphabet = optional_child(root, kAlphabetElements[cell]);
      allow(alphabet, {}, {"multiset"});
      extend_alphabet(model_.alphabets[cell], objects_in(alphabet));
    }
  }

  // ---- Rules ----

  void add_rule(WrittenRule written, Node node) {
    written.source = {model_.files.intern(source_.name), static_cast<int32_t>(sources_.place(at(node)).line)};
    rules_.add(written, sources_, at(node));
  }

  std::optional<WrittenMembrane> rule_membrane(Node node) {
    if (!node) return std::nullopt;
    if (model_.kind == SystemKind::transition && is(node, "outer_membrane")) {
      allow(node, {"label", "charge"}, {"multiset", "inner_rule_membranes"});
    } else {
      allow(node, {"label", "charge"}, {"multiset"});
    }
    return WrittenMembrane{charge(node), node.attribute("label").empty() ? kNoLabel : label(node), objects_in(node)};
  }

  std::vector<WrittenMembrane> rule_children(Node side) {
    const Node list = optional_child(side.child("outer_membrane"), "inner_rule_membranes");
    allow(list, {}, {"inner_membrane"});
    std::vector<WrittenMembrane> children;
    for (const Node child : list) {
      allow(child, {"label", "charge"}, {"multiset"});
      children.push_back({charge(child), label(child), objects_in(child)});
    }
    return children;
  }

  WrittenRule newer_rule(Node node) {
    if (!is(node, "rule")) reject_child(node);
    if (!is_tissue(model_.kind) && !node.attribute("exchanges").empty()) {
      sources_.reject(at(node), "only the rules of a tissue have the attribute exchanges");
    }
    allow(node, {"dissolves", "exchanges", "priority"}, {"left_hand_rule", "right_hand_rule"});
    const Node left = required_child(node, "left_hand_rule");
    const Node right = required_child(node, "right_hand_rule");
    allow(left, {}, {"multiset", "outer_membrane"});
    allow(right, {}, {"multiset", "outer_membrane", "second_outer_membrane"});
    const Node second = optional_child(right, "second_outer_membrane");
    WrittenRule rule{objects_in(left),
                     *rule_membrane(required_child(left, "outer_membrane")),
                     objects_in(right),
                     rule_membrane(second.empty() ? optional_child(right, "outer_membrane")
                                                  : required_child(right, "outer_membrane")),
                     rule_membrane(second),
                     flag(node, "dissolves", "false")};
    if (is_active()) return rule;
    rule.exchanges = flag(node, "exchanges", "false");
    rule.priority = priority(node);
    rule.left_children = rule_children(left);
    rule.right_children = rule_children(right);
    return rule;
  }

  // The products that one or all of a rule's right_hand_rule elements name.
  WrittenMembrane older_products(Node first, Node end) {
    WrittenMembrane membrane{.charge = charge(first)};
    for (Node side = first; side != end; side = side.next_sibling("right_hand_rule")) {
      allow(side, {"object", "multiplicity", "charge"}, {});
      if (charge(side) != membrane.charge) sources_.reject(at(side), "the products name different charges");
      if (!side.attribute("object").empty()) add_term(membrane.objects, side, "object");
    }
    normalize_at(membrane.objects, model_.objects, sources_, at(first));
    return membrane;
  }

  WrittenRule older_rule(Node node) {
    if (!among({"evolution_rule", "send_in_rule", "send_out_rule", "dissolution_rule", "division_rule"}, node.name())) {
      reject_child(node);
    }
    allow(node, {"label", "charge"}, {"left_hand_rule", "right_hand_rule"});
    const Node left = required_child(node, "left_hand_rule");
    allow(left, {"object", "multiplicity"}, {});
    WrittenRule rule{.left = {charge(node), label(node)}};
    Multiset& trigger = is(node, "send_in_rule") ? rule.left_outside : rule.left.objects;
    add_term(trigger, left, "object");
    normalize(trigger, model_.objects);

    const Node first = node.child("right_hand_rule");
    if (is(node, "division_rule")) {
      const Node second = first.next_sibling("right_hand_rule");
      if (second.empty() || !second.next_sibling("right_hand_rule").empty()) {
        sources_.reject(at(node), "<division_rule> needs two <right_hand_rule> elements");
      }
      rule.right = older_products(first, second);
      rule.second = older_products(second, {});
      return rule;
    }
    rule.right = older_products(first, {});
    rule.dissolves = is(node, "dissolution_rule");
    if (is(node, "evolution_rule") && first.attribute("charge").empty()) rule.right->charge = rule.left.charge;
    if (is(node, "send_out_rule")) {
      if (rule.right->objects.empty()) sources_.reject(at(node), "<send_out_rule> sends no object out");
      std::swap(rule.right_outside, rule.right->objects);
    }
    return rule;
  }

  Sources sources_;
  const Source& source_;
  pugi::xml_document document_;
  Model model_;
  RuleCollector rules_{model_};
  mutable int64_t elements_ = 0;
  int64_t term_bytes_ = 0;
};

}  // namespace

Model read_xml(Input& input) {
  input.begin_text();
  return XmlReader(input).read();
}

}  // namespace gpualgo::ps
