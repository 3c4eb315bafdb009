// Every seed is accepted, and survives being cut short or changed. Every input that fuzzing found is survived too.
#include <filesystem>
#include <random>

#include "readers.hpp"
#include "support/testing.hpp"

using namespace testing;

TEST(seeds_and_their_mutations) {
  std::mt19937 random(8);
  for (const auto& [name, reader] : fuzz::readers()) {
    int seeds = 0;
    for (const auto& file : std::filesystem::directory_iterator("fuzz/seeds/" + name)) {
      const std::string bytes = read_file(file.path());
      const bool is_accepted = reader(bytes);
      if (file.path().filename().string().starts_with("found-")) continue;
      ++seeds;
      assert_text_equal(is_accepted ? "" : file.path().string() + ": " + gpualgo_last_error(), "");
      for (int round = 0; round < 100; ++round) {
        std::string changed = bytes;
        changed[random() % bytes.size()] = static_cast<char>(random());
        reader(changed);
        reader(std::string_view(bytes).substr(0, random() % bytes.size()));
      }
    }
    assert_true(seeds > 0);
  }
}
