// A large index opens by mapping.
#include <filesystem>
#include <fstream>

#include "knn/support.hpp"

using namespace testing;

namespace {

// Just over the 16 MiB from which rows are mapped, saved once for each test.
struct SavedIndex {
  SavedIndex() { assert_ok(knn_model_save(nullptr, fitted, path.c_str())); }

  Model load(const gpualgo_context_t* context = nullptr) const {
    Model model;
    assert_ok(knn_model_load(context, path.c_str(), model.out()));
    return model;
  }
  Lists ask(const knn_model_t* model) const { return search(nullptr, model, &queries, 3); }
  // Changes the file in place, as no part of the library does.
  void flip_bit(int64_t at) const {
    const auto before = std::filesystem::last_write_time(path);
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    const int byte = file.seekg(at).get();
    file.seekp(at).put(static_cast<char>(byte ^ 1)).flush();
    std::filesystem::last_write_time(path, before + std::chrono::seconds(1));
  }

  TemporaryFolder folder;
  std::string path = folder.path("index.knn");
  Data queries = make_data(Shape::uniform, 2, 128, 2, GPUALGO_FLOAT64);
  Model fitted = fit(nullptr, make_data(Shape::uniform, 16'400, 128, 1, GPUALGO_FLOAT64));
  Lists wanted = ask(fitted);
};

void assert_refused(const Lists& found, gpualgo_status_t status, const char* cause) {
  assert_true(found.status == status && found.message.find(cause) != std::string::npos);
}

}  // namespace

TEST(an_index_needs_no_room_for_its_rows_and_outlives_its_file) {
  const SavedIndex index;
  const Context small = make_context();
  assert_ok(gpualgo_context_set_limit(small, GPUALGO_LIMIT_TABLE_BYTES, 1 << 20));
  const Model opened = index.load(small);

  const knn_rows_t more = index.queries.rows();
  Model grown;
  assert_ok(knn_model_add(nullptr, opened, &more, grown.out()));
  assert_ok(knn_model_save(nullptr, grown, index.path.c_str()));
  assert_true(index.ask(opened).same_as(index.wanted));
  const Model reopened = index.load(small);
  std::filesystem::remove(index.path);
  assert_true(index.ask(reopened).same_as(index.ask(grown)) && index.ask(reopened).rows[3] == 16'401);
}

TEST(an_index_is_also_read_from_memory_and_by_ranks) {
  const SavedIndex index;
  std::string bytes = read_file(index.path);
  Model model;
  assert_ok(knn_model_parse(nullptr, bytes.data(), std::ssize(bytes), model.out()));
  assert_true(index.ask(model).same_as(index.wanted));

  std::array<Lists, 2> found;
  const std::string copy = index.folder.path("copy");
  run_on_ranks(2, GPUALGO_BACKEND_CPU, [&](gpualgo_context_t* context, int rank) {
    Model shard;
    knn_model_load(context, index.path.c_str(), shard.out());
    found.at(rank) = search(context, shard, &index.queries, 3);
    knn_model_save(context, shard, copy.c_str());
  });
  assert_true(found[0].same_as(index.wanted) && found[1].same_as(index.wanted) && read_file(copy) == bytes);

  bytes[bytes.size() / 2] ^= 1;
  assert_fails(knn_model_parse(nullptr, bytes.data(), std::ssize(bytes), model.out()), GPUALGO_BAD_INPUT, "checksum");
}

TEST(damage_to_an_index_is_found_before_any_answer) {
  const SavedIndex index;
  const auto size = static_cast<int64_t>(std::filesystem::file_size(index.path));
  const int64_t rows_start = size - 4 - int64_t{16'400} * 128 * 8;
  Model model;
  for (int64_t at = 0; at < rows_start; ++at) {
    index.flip_bit(at);
    assert_fails(knn_model_load(nullptr, index.path.c_str(), model.out()), GPUALGO_BAD_INPUT, "byte ");
    index.flip_bit(at);
  }
  const Model open_before = index.load();
  assert_true(index.ask(open_before).same_as(index.wanted));
  for (const int64_t at : {rows_start, size - 5}) {
    index.flip_bit(at);
    assert_refused(index.ask(index.load()), GPUALGO_BAD_INPUT, "index.knn: the KNN model is damaged");
    assert_refused(index.ask(open_before), GPUALGO_BAD_INPUT, "checksum");
    assert_fails(knn_model_save(nullptr, open_before, index.folder.path("copy").c_str()), GPUALGO_BAD_INPUT,
                 "checksum");
    index.flip_bit(at);
  }
  assert_true(index.ask(open_before).same_as(index.wanted));

  for (const int64_t length : {size + 1, size - 1, size / 2, rows_start}) {
    std::filesystem::resize_file(index.path, length);
    assert_fails(knn_model_load(nullptr, index.path.c_str(), model.out()), GPUALGO_BAD_INPUT, "byte ");
    assert_refused(index.ask(open_before), GPUALGO_IO_ERROR, "open it again");
  }
}
