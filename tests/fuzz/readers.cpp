#include "readers.hpp"

#include <gpualgo/knn.h>
#include <gpualgo/mss.h>
#include <gpualgo/ps_sat.h>
#include <gpualgo/ps_spiking.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <vector>

namespace fuzz {
namespace {

bool accepted(gpualgo_status_t status) {
  if (status == GPUALGO_INTERNAL || (status != GPUALGO_OK && *gpualgo_last_error() == '\0')) {
    throw std::logic_error(std::string(gpualgo_status_name(status)) + ": " + gpualgo_last_error());
  }
  return status == GPUALGO_OK;
}

template <class T, class Make>
std::shared_ptr<T> made(void (*destroy)(T*), const Make& make) {
  T* handle = nullptr;
  return accepted(make(&handle)) ? std::shared_ptr<T>(handle, destroy) : nullptr;
}

// Small limits, so that each input is quick and the refusals are reached too.
const gpualgo_context_t* context() {
  static const auto shared = [] {
    auto limited = made(gpualgo_context_destroy, gpualgo_context_create);
    gpualgo_context_set_threads(limited.get(), 1);
    gpualgo_context_set_memory_limit(limited.get(), 16 << 20);
    gpualgo_context_set_limit(limited.get(), GPUALGO_LIMIT_RULES, 5000);
    gpualgo_context_set_limit(limited.get(), GPUALGO_LIMIT_LOOP_ROUNDS, 50'000);
    gpualgo_context_set_limit(limited.get(), GPUALGO_LIMIT_PARSE_BYTES, 1 << 20);
    gpualgo_context_set_limit(limited.get(), GPUALGO_LIMIT_TABLE_BYTES, 4 << 20);
    return limited;
  }();
  return shared.get();
}

// For readers that take a path. It is good until the next call.
std::string as_file(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    throw std::runtime_error("cannot write the input");
  }
  return "/proc/self/fd/" + std::to_string(file);
}

// Checksums would stop every mutation at the door, so the bytes are the contents of an archive's one block.
std::string sealed(std::string_view signature, std::string_view contents, uint32_t version = 1) {
  std::string file;
  uLong checksum = 0;
  const auto add = [&](const void* bytes, size_t size) {
    if (size > 0) checksum = crc32_z(checksum, static_cast<const Bytef*>(bytes), size);
    file.append(static_cast<const char*>(bytes), size);
  };
  add(signature.data(), signature.size());
  add(&version, sizeof version);
  for (const std::string_view block : {contents, std::string_view("")}) {
    const auto length = static_cast<uint32_t>(block.size());
    add(&length, sizeof length);
    add(block.data(), block.size());
    const auto sum = static_cast<uint32_t>(checksum);
    file.append(reinterpret_cast<const char*>(&sum), sizeof sum);
  }
  return file;
}

// The last byte is also the choice among a reader's options, so that seeds stay plain files.
unsigned choice_in(std::string_view bytes) {
  return bytes.empty() ? 0 : static_cast<unsigned char>(bytes.back()) ^ '\n';
}

bool run_briefly(const std::shared_ptr<ps_system_t>& system) {
  if (!system) return false;
  accepted(ps_system_run(context(), system.get(), 3));
  made(ps_page_destroy, [&](auto out) { return ps_system_read(context(), system.get(), 0, 50, out); });
  return true;
}

std::shared_ptr<ps_model_t> parse_model(std::string_view bytes, ps_format_t format) {
  auto options = GPUALGO_INIT(ps_load_options_t);
  options.format = format;
  return made(ps_model_destroy,
              [&](auto out) { return ps_model_parse(context(), bytes.data(), std::ssize(bytes), &options, out); });
}

// Whatever a writer accepts, its reader must.
bool read_model(std::string_view bytes, ps_format_t format) {
  const auto model = parse_model(bytes, format);
  if (!model) return false;
  for (const ps_format_t written : {PS_FORMAT_PLINGUA, PS_FORMAT_XML, PS_FORMAT_BINARY}) {
    std::string text(1 << 15, ' ');
    int64_t size = 0;
    if (!accepted(ps_model_serialize(context(), model.get(), written, text.data(), std::ssize(text), &size))) continue;
    if (!parse_model(std::string_view(text).substr(0, size), written)) throw std::logic_error(gpualgo_last_error());
  }
  run_briefly(
      made(ps_system_destroy, [&](auto out) { return ps_system_create(context(), model.get(), nullptr, out); }));
  return true;
}

bool read_formula(std::string_view bytes) {
  const auto formula = made(
      ps_formula_destroy, [&](auto out) { return ps_formula_parse(context(), bytes.data(), std::ssize(bytes), out); });
  if (formula) made(ps_model_destroy, [&](auto out) { return ps_formula_to_model(context(), formula.get(), out); });
  return formula != nullptr;
}

bool read_checkpoint(std::string_view bytes, uint32_t version) {
  const std::string path = as_file(sealed("GPUALGOP", bytes, version));
  return run_briefly(made(ps_system_destroy, [&](auto out) { return ps_system_load(context(), path.c_str(), out); }));
}

bool evaluate(const std::shared_ptr<knn_model_t>& model) {
  if (!model) return false;
  auto info = GPUALGO_INIT(knn_model_info_t);
  const int64_t k = 1;
  if (accepted(knn_model_get_info(model.get(), &info)) && info.rows * info.features < 2000) {
    made(knn_evaluation_destroy,
         [&](auto out) { return knn_model_evaluate(context(), model.get(), nullptr, &k, 1, nullptr, out, nullptr); });
  }
  return true;
}

bool read_table(std::string_view bytes, knn_format_t format) {
  const unsigned choice = choice_in(bytes);
  auto options = GPUALGO_INIT(knn_read_options_t);
  options.format = format;
  options.labels = format >= KNN_FORMAT_NPY ? KNN_LABELS_NONE : static_cast<knn_labels_t>(choice % 4);
  options.missing = static_cast<knn_missing_t>((1 + choice / 4) % 3);
  options.float32 = choice / 16 % 2;
  const auto parse = [&](auto out) {
    return knn_table_parse(context(), bytes.data(), std::ssize(bytes), &options, out);
  };
  const auto table = made(knn_table_destroy, parse);
  if (!table) return false;
  const auto model =
      made(knn_model_destroy, [&](auto out) { return knn_model_fit_table(context(), table.get(), nullptr, out); });
  options.model = model.get();
  if (evaluate(model)) made(knn_table_destroy, parse);
  return true;
}

bool read_knn_model(std::string_view bytes, uint32_t version) {
  const std::string file = sealed("GPUALKNN", bytes, version);
  return evaluate(made(knn_model_destroy,
                       [&](auto out) { return knn_model_parse(context(), file.data(), std::ssize(file), out); }));
}

mss_options_t every_list(mss_scan_t scan) {
  auto options = GPUALGO_INIT(mss_options_t);
  options.scan = scan;
  options.winners = options.regions = 1;
  return options;
}

bool read_numbers(std::string_view bytes, const char* column) {
  const std::string path = as_file(bytes);
  auto file = GPUALGO_INIT(mss_file_options_t);
  auto block = GPUALGO_INIT(mss_block_t);
  file.decimal_mark = column == nullptr ? std::array{0, int{'.'}, int{','}}.at(choice_in(bytes) % 3) : 0;
  file.missing = static_cast<mss_missing_t>(bytes.size() % 3);
  const bool is_block = accepted(mss_solve_block_file(context(), path.c_str(), &file, nullptr, &block));
  mss_file_options_t columns = file;
  columns.every_column = 1;
  const mss_options_t changes{
      .struct_size = sizeof changes, .worst = 1, .transform = MSS_TRANSFORM_DIFF, .baseline = MSS_BASELINE_MEAN};
  made(mss_result_destroy, [&](auto out) { return mss_solve_file(context(), path.c_str(), &columns, &changes, out); });
  file.column = column;
  const mss_options_t options = every_list(MSS_SCAN_MAXIMAL);
  return made(mss_result_destroy,
              [&](auto out) { return mss_solve_file(context(), path.c_str(), &file, &options, out); }) ||
         is_block;
}

bool read_fasta(std::string_view bytes) {
  const std::string path = as_file(bytes);
  constexpr std::array kScans{MSS_SCAN_GC_ISLANDS, MSS_SCAN_HELICES, MSS_SCAN_ISLANDS, MSS_SCAN_MEMBRANE_HELICES,
                              MSS_SCAN_CPG_ISLANDS};
  const mss_options_t options = every_list(kScans.at(choice_in(bytes) % kScans.size()));
  return made(mss_result_destroy,
              [&](auto out) { return mss_solve_fasta(context(), path.c_str(), nullptr, &options, out); }) != nullptr;
}

bool read_track(std::string_view bytes) {
  const std::string path = as_file(bytes);
  const mss_file_options_t file{.struct_size = sizeof file, .missing = MSS_MISSING_ZERO};
  const mss_options_t options{.struct_size = sizeof options,
                              .scan = MSS_SCAN_MAXIMAL,
                              .baseline = static_cast<mss_baseline_t>(bytes.size() % 3)};
  return made(mss_result_destroy,
              [&](auto out) { return mss_solve_track(context(), path.c_str(), &file, &options, out); }) != nullptr;
}

bool read_parameters(std::string_view bytes) {
  constexpr std::string_view kProgram = "@model<probabilistic> rate = 1; k{1,2} = 1; def main() { @mu = []'0; }";
  const std::string path = as_file(bytes);
  const ps_load_options_t options{.struct_size = sizeof options, .parameters_path = path.c_str()};
  return made(ps_model_destroy, [&](ps_model_t** out) {
           return ps_model_parse(context(), kProgram.data(), kProgram.size(), &options, out);
         }) != nullptr;
}

bool read_train(std::string_view bytes) {
  constexpr std::string_view kProgram = "@model<spiking_psystems> def main() { @mu = x; @min = x; }";
  const auto model = made(ps_model_destroy, [&](ps_model_t** out) {
    return ps_model_parse(context(), kProgram.data(), kProgram.size(), nullptr, out);
  });
  return accepted(ps_model_load_input_train(context(), model.get(), as_file(bytes).c_str()));
}

bool read_scores(std::string_view bytes) {
  std::array<int32_t, MSS_SCORE_COUNT> scores{};
  double scale = 0;
  return accepted(mss_scores_read(context(), as_file(bytes).c_str(), scores.data(), &scale));
}

}  // namespace

const std::map<std::string, Reader>& readers() {
  using Bytes = std::string_view;
  static const std::map<std::string, Reader> all{
      {"pli", [](Bytes bytes) { return read_model(bytes, PS_FORMAT_PLINGUA); }},
      {"bin", [](Bytes bytes) { return read_model(bytes, PS_FORMAT_BINARY); }},
      {"xml", [](Bytes bytes) { return read_model(bytes, PS_FORMAT_XML); }},
      {"dimacs", read_formula},
      {"parameters", read_parameters},
      {"train", read_train},
      {"checkpoint", [](Bytes bytes) { return read_checkpoint(bytes, 1); }},
      {"checkpoint-2", [](Bytes bytes) { return read_checkpoint(bytes, 2); }},
      {"arff", [](Bytes bytes) { return read_table(bytes, KNN_FORMAT_ARFF); }},
      {"csv", [](Bytes bytes) { return read_table(bytes, KNN_FORMAT_CSV) + read_numbers(bytes, "1") > 0; }},
      {"npy", [](Bytes bytes) { return read_table(bytes, KNN_FORMAT_NPY) + read_numbers(bytes, nullptr) > 0; }},
      {"fvecs", [](Bytes bytes) { return read_table(bytes, KNN_FORMAT_FVECS); }},
      {"vectors",
       [](Bytes bytes) {
         return read_table(bytes, KNN_FORMAT_BVECS) + read_table(bytes, KNN_FORMAT_I8BIN) +
                    read_table(bytes, KNN_FORMAT_IBIN) >
                0;
       }},
      {"knn-model", [](Bytes bytes) { return read_knn_model(bytes, 1); }},
      {"knn-model-2", [](Bytes bytes) { return read_knn_model(bytes, 2); }},
      {"fasta", read_fasta},
      {"series", [](Bytes bytes) { return read_numbers(bytes, nullptr); }},
      {"scores", read_scores},
      {"track", read_track},
  };
  return all;
}

}  // namespace fuzz
