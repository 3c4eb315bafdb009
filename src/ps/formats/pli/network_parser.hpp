// The statements that only spiking systems have.
#pragma once

#include "ps/formats/pli/expression_parser.hpp"

namespace gpualgo::ps::pli {

// Sets the statement's action from a directive such as `@marcs = (x, y)`, without its ranges.
void parse_network_statement(Lexer& lexer, Program& program, ExpressionParser& phrases, Statement& statement);

}  // namespace gpualgo::ps::pli
