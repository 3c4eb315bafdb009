// Turns the names and multisets of a running program into those of its model.
#pragma once

#include "ps/formats/pli/evaluator.hpp"

namespace gpualgo::ps::pli {

class TermBuilder {
 public:
  TermBuilder(const Program& program, const Sources& sources, Evaluator& evaluator, Model& model)
      : program_(program), sources_(sources), evaluator_(evaluator), model_(model) {}

  const Program& program() const { return program_; }
  const Sources& sources() const { return sources_; }
  Evaluator& evaluator() const { return evaluator_; }
  Model& model() const { return model_; }

  int32_t intern(Names& names, std::string_view text, Offset at) const;
  LabelId label(const Name& name) const { return intern(model_.labels, evaluator_.text_of(name), name.at); }
  const Name& second_part(const Label& syntax) const {
    return program_.second_parts[static_cast<uint32_t>(syntax.second_part)];
  }
  // The label's second part in a probabilistic system, and otherwise kNoLabel.
  LabelId environment(const Label& syntax) const;

  void append(Multiset& terms, Terms syntax, Names& objects);
  Multiset multiset(Terms syntax, Names& objects, Offset at);
  void clear(Multiset& terms);

  // The memory of the terms that have been made and not cleared.
  int64_t bytes() const { return bytes_; }
  void set_bytes(int64_t bytes) { bytes_ = bytes; }

 private:
  const Program& program_;
  const Sources& sources_;
  Evaluator& evaluator_;
  Model& model_;
  int64_t bytes_ = 0;
};

}  // namespace gpualgo::ps::pli
