#include "ps/problems/formula.hpp"

#include <cstdlib>

namespace gpualgo::ps {

Formula queens_formula(int32_t n) {
  Formula formula{.variables = n * n};
  const auto end_clause = [&formula] {
    formula.literals.push_back(0);
    ++formula.clauses;
  };
  // No two queens attack each other, and every row has one.
  for (int32_t square = 0; square < n * n; ++square) {
    for (int32_t earlier = 0; earlier < square; ++earlier) {
      const int32_t rows_apart = square / n - earlier / n;
      const int32_t columns_apart = std::abs(square % n - earlier % n);
      if (rows_apart != 0 && columns_apart != 0 && rows_apart != columns_apart) continue;
      formula.literals.insert(formula.literals.end(), {-(earlier + 1), -(square + 1)});
      end_clause();
    }
    if (square % n != n - 1) continue;
    for (int32_t in_row = square - n + 1; in_row <= square; ++in_row) formula.literals.push_back(in_row + 1);
    end_clause();
  }
  return formula;
}

bool satisfies(std::span<const int32_t> assignment, const Formula& formula) {
  bool clause_holds = false;
  for (const int32_t literal : formula.literals) {
    if (literal == 0 && !clause_holds) return false;
    clause_holds = literal != 0 && (clause_holds || assignment[static_cast<size_t>(std::abs(literal) - 1)] == literal);
  }
  return true;
}

}  // namespace gpualgo::ps
