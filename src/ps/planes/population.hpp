// Elementary siblings of one label, turned on their side: a column of bit planes for each object that any holds.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "ps/membranes.hpp"
#include "ps/planes/numbers.hpp"

namespace gpualgo::ps {

struct Column {
  ObjectId object;
  Number count;
};

struct Population {
  PlanesPtr planes;
  std::vector<Column> columns;
  std::vector<Bit> digits;  // What the columns' numbers refer to.
  Bit plus = kFalse;
  Bit minus = kFalse;
  std::array<int64_t, kCharges> charged{};  // Members of each charge.

  int64_t size() const { return planes->size(); }
  // On the host, without the planes.
  int64_t bytes() const;
};

using PopulationPtr = std::shared_ptr<const Population>;

// Whether planes would be far larger than the members are one by one, as when each holds an object of its own.
bool is_too_sparse(const Membranes& membranes, Range members);

PopulationPtr make_population(const Job& job, Store& store, const Membranes& membranes, Range members);

// The same members in another store.
PopulationPtr moved_to(const Job& job, Store& store, const Population& population);

// Appends some of the members, each with its objects in rising order.
void unpack(const Job& job, const Population& population, Range members, Membranes& into);

// Every copy of every object, rounded.
double count_objects(const Job& job, const Population& population);

}  // namespace gpualgo::ps
