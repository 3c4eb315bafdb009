// Carries out `@mu` and `@ms`, which leave a model's membranes and their objects.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "ps/formats/pli/term_builder.hpp"
#include "ps/formats/reader_support.hpp"

namespace gpualgo::ps::pli {

class StructureBuilder {
 public:
  explicit StructureBuilder(TermBuilder& terms) : terms_(terms), sources_(terms.sources()), model_(terms.model()) {}

  void add(const Tree& tree, Offset at);
  void add(const LabelObjects& given, Offset at);
  // Forgets what `@ms` gave a label, and returns where it first gave some.
  std::optional<Offset> drop_objects_of(LabelId label);
  // Puts what `@ms` gave into the membranes, once they are all there.
  void place_objects(Offset at);

  int64_t bytes() const;

 private:
  // These give a label of two parts its number in `full_labels_`.
  LabelId full_label(const Label& syntax);
  LabelId full_label(LabelId label, LabelId environment, Offset at);
  std::vector<int32_t> parents_named(const Label& wanted);
  void add_below(int32_t parent, PoolSpan<MembraneSyntax> membranes, Offset at);
  void empty_membranes(LabelId full_label, Offset at);

  TermBuilder& terms_;
  const Sources& sources_;
  Model& model_;
  Names full_labels_;
  // Outside probabilistic systems, `with_label_` has only the first membrane with each label.
  std::multimap<LabelId, int32_t> with_label_;
  std::multimap<LabelId, int32_t> with_full_label_;
  std::map<LabelId, GivenObjects> label_objects_;
  std::map<LabelId, GivenObjects> full_label_objects_;
  std::vector<LabelId> environments_;  // By membrane, in a probabilistic system.
};

}  // namespace gpualgo::ps::pli
