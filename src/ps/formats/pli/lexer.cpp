#include "ps/formats/pli/lexer.hpp"

#include <algorithm>
#include <array>

#include "core/io/text.hpp"
#include "ps/formats/pli/model_definition.hpp"

namespace gpualgo::ps::pli {
namespace {

constexpr std::string_view kSpace = " \t\r\n\f";
constexpr size_t kNowhere = std::string_view::npos;
// Each comes before those it starts with. Some are here only to be refused by name.
constexpr std::array<std::string_view, 14> kLongSymbols{"<-->", "-->", "<->", "->", "<=", "=<", "<>",
                                                        "!=",   "+=",  "//",  "::", ">=", "<<", "=="};

bool is_letter(char byte) { return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '_'; }
bool is_word_byte(char byte) { return is_letter(byte) || is_digit(byte); }

size_t run_end(std::string_view text, size_t from, bool (*belongs)(char)) {
  while (from < text.size() && belongs(text[from])) ++from;
  return from;
}

// What editors leave between tokens: a no-break space, the byte-order mark of a joined file, or DOS's end of file.
size_t invisible_length(std::string_view text) {
  for (const std::string_view invisible : {"\u00A0", "\uFEFF", "\x1A"}) {
    if (text.starts_with(invisible)) return invisible.size();
  }
  return 0;
}

size_t number_length(std::string_view text) {
  const auto digit_at = [&](size_t index) { return index < text.size() && is_digit(text[index]); };
  size_t end = run_end(text, 0, is_digit);
  if (digit_at(end + 1) && text[end] == '.') end = run_end(text, end + 1, is_digit);
  if (end + 1 < text.size() && (text[end] | 0x20) == 'e') {
    const size_t exponent = end + (text[end + 1] == '+' || text[end + 1] == '-' ? 2 : 1);
    if (digit_at(exponent)) end = run_end(text, exponent, is_digit);
  }
  return end;
}

}  // namespace

Dialect dialect_of(std::string_view text) {
  constexpr std::string_view kInclude = "@include";
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '/' && text[at] != '@') continue;
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("/*")) {
      at = std::min(text.find("*/", at + 2), text.size()) + 1;
    } else if (rest.starts_with("//")) {
      at = std::min(text.find_first_of("\r\n", at), text.size());
    } else if (rest[0] == '@' && equal_ignoring_case(rest.substr(0, kInclude.size()), kInclude)) {
      const size_t next = rest.find_first_not_of(kSpace, kInclude.size());
      if (next != kNowhere && (rest[next] == '"' || rest[next] == '<')) return Dialect::version5;
    }
  }
  return Dialect::core;
}

bool is_version5_keyword(std::string_view word) {
  constexpr std::array<std::string_view, 6> kKeywords{"if", "else", "for", "while", "do", "return"};
  return std::ranges::find(kKeywords, word) != kKeywords.end();
}

Lexer::Lexer(Sources& sources, const Source& source, Dialect dialect, bool includes)
    : sources_(sources), dialect_(dialect), includes_(includes), files_{{&source, 0, {}}} {
  advance();
}

void Lexer::advance() {
  for (token_ = scan(); token_.kind == Token::Kind::directive && at_word("@include"); token_ = scan()) {
    include(token_.at);
  }
  if (++tokens_ % 4096 == 0) {
    sources_.poll(token_.at);
    sources_.require_within(GPUALGO_LIMIT_LOOP_ROUNDS, tokens_ / 2, token_.at);  // Reading is work too.
  }
}

bool Lexer::at_word(std::string_view word) const { return equal_ignoring_case(token_.text, word); }

void Lexer::expect(std::string_view symbol) {
  if (!accept(symbol)) expected(formatted("'{}'", symbol));
}

void Lexer::unsupported(std::string_view what) const {
  fail_at(sources_.place(token_.at), GPUALGO_UNSUPPORTED, "{} not supported", what);
}

void Lexer::expected(std::string_view what) const {
  if (at("::"))
    unsupported("probabilities and delays, other than after a rule of a probabilistic or spiking system, are");
  if (at("<-->") || at("<->")) unsupported("two-way rules, other than between two cells of a tissue, are");
  if (at("?")) unsupported("guards are");
  if (version5() && (at("<<") || at("==") || at(">") || at(">=") || at("|"))) {
    unsupported("P-Lingua 5's shift, comparison and logical operators are");
  }
  const char* hint = "";
  if (at("//")) hint = ", which is integer division; write comments as /* ... */";
  if (at("->") && !version5()) hint = "; the arrow is -->";
  if (at("!=") && !version5()) hint = "; write an exclusion with <>";
  sources_.reject(token_.at, "expected {}, found {}{}", what,
                  token_.kind == Token::Kind::end ? "the end of the text" : excerpt(token_.text), hint);
}

void Lexer::skip_space() {
  while (true) {
    OpenFile& file = files_.back();
    const std::string_view text = file.source->text;
    file.position = run_end(text, file.position, [](char byte) { return byte == ' ' || (byte >= 9 && byte <= 13); });
    const std::string_view rest = text.substr(file.position);
    if (rest.starts_with("/*")) {
      const size_t end = rest.find("*/", 2);
      if (end == kNowhere) sources_.reject(file.source->offset(file.position), "the comment is never closed");
      file.position += end + 2;
    } else if (version5() && rest.starts_with("//")) {
      file.position += std::min(rest.find_first_of("\r\n"), rest.size());
    } else if (const size_t blank = invisible_length(rest); blank > 0) {
      file.position += blank;
    } else if (rest.empty() && files_.size() > 1) {
      files_.pop_back();
    } else {
      return;
    }
  }
}

size_t Lexer::token_length(std::string_view rest, Token& token) const {
  const char first = rest[0];
  const char second = rest.size() > 1 ? rest[1] : '\0';
  if (is_letter(first) || ((first == '$' || first == '@') && is_word_byte(second))) {
    token.kind = first == '@' ? Token::Kind::directive : Token::Kind::name;
    return run_end(rest, 1, is_word_byte);
  }
  if (is_digit(first) || (first == '.' && is_digit(second))) {
    token.kind = Token::Kind::number;
    return version5() && first == '0' && (second | 0x20) == 'x' ? run_end(rest, 2, is_word_byte) : number_length(rest);
  }
  if (first == '"') {
    token.kind = Token::Kind::string;
    const size_t end = rest.find('"', 1);
    if (end == kNowhere) sources_.reject(token.at, "the string is never closed");
    return end + 1;
  }
  token.kind = Token::Kind::symbol;
  for (const std::string_view symbol : kLongSymbols) {
    if (symbol[0] == first && rest.starts_with(symbol)) return symbol.size();
  }
  // A character outside ASCII stays whole, for the message that will refuse it.
  return run_end(rest.substr(0, 4), 1, [](char byte) { return (byte & 0xC0) == 0x80; });
}

Token Lexer::scan() {
  skip_space();
  OpenFile& file = files_.back();
  const std::string_view rest = std::string_view(file.source->text).substr(file.position);
  Token token{.at = file.source->offset(file.position)};
  if (!rest.empty()) token.text = rest.substr(0, token_length(rest, token));
  sources_.require_within(GPUALGO_LIMIT_NAME_BYTES, std::ssize(token.text), token.at);
  file.position += token.text.size();
  return token;
}

std::filesystem::path Lexer::included_name() {
  token_ = scan();
  if (at("<")) {
    // A path is no sequence of tokens: it may hold //, or start with a digit.
    OpenFile& file = files_.back();
    const std::string_view rest = std::string_view(file.source->text).substr(file.position);
    const size_t end = rest.find_first_of(">\r\n");
    if (end == kNowhere || rest[end] != '>') sources_.reject(token_.at, "the file name is never closed with '>'");
    sources_.require_within(GPUALGO_LIMIT_NAME_BYTES, static_cast<int64_t>(end), token_.at);
    file.position += end + 1;
    return trim_blanks(rest.substr(0, end));
  }
  const bool parenthesized = at("(");
  if (parenthesized) token_ = scan();
  if (token_.kind != Token::Kind::string) expected("a file name in quotes or angle brackets");
  const std::string_view name = token_.text.substr(1, token_.text.size() - 2);
  if (parenthesized) {
    token_ = scan();
    if (!at(")")) expected("')'");
  }
  return name;
}

void Lexer::include(Offset at) {
  const std::filesystem::path name = included_name();
  const KindTraits* const built_in = kind_defined_by(name.filename().native());
  if (built_in == nullptr) {
    files_.push_back(open(name, at));
  } else if (std::error_code absent; includes_ && std::filesystem::exists(path_of(name), absent)) {
    // The model is built in, but P-Lingua 5 would follow this copy.
    Lexer copy(sources_, *open(name, at).source, Dialect::version5, /*includes=*/false);
    require_built_in_model(copy, *built_in);
  }
}

std::filesystem::path Lexer::path_of(const std::filesystem::path& name) const {
  return std::filesystem::path(files_.front().source->name).parent_path() / name;
}

Lexer::OpenFile Lexer::open(const std::filesystem::path& name, Offset at) {
  if (!includes_) fail_at(sources_.place(at), GPUALGO_UNSUPPORTED, "@include is turned off");
  if (kind_defined_by(name.filename().native()) == nullptr) {
    sources_.require_within(GPUALGO_LIMIT_INCLUDE_DEPTH, std::ssize(files_), at);
  }
  const std::filesystem::path main = files_.front().source->name;
  const std::filesystem::path path = path_of(name);
  std::error_code error;
  std::filesystem::path identity = std::filesystem::canonical(path, error);
  // Reading a pipe or a device might never end.
  if (error || !std::filesystem::is_regular_file(identity, error)) {
    fail_at(sources_.place(at), GPUALGO_IO_ERROR, "cannot include {}: {}", excerpt(name.native()),
            error ? error.message() : "not a regular file");
  }
  if (std::filesystem::equivalent(identity, main, error) ||
      std::ranges::find(files_, identity, &OpenFile::identity) != files_.end()) {
    sources_.reject(at, "{} includes itself", excerpt(name.native()));
  }
  Input input = Input::open(sources_.job(), identity);
  input.begin_text();
  included_files_.intern(path.native());
  return {&sources_.add(input, path), 0, std::move(identity)};
}

}  // namespace gpualgo::ps::pli
