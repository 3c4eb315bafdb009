// From a file to its answer.
#pragma once

#include <string>

#include "mss/result.hpp"

namespace gpualgo::mss {

mss_result solve_series_file(const Job& job, const std::string& path, const mss_file_options_t& format,
                             const mss_options_t& options);
mss_result solve_fasta_file(const Job& job, const std::string& path, Request request);
mss_block_t solve_block_file(const Job& job, const std::string& path, const mss_file_options_t& format,
                             const mss_options_t& options);

}  // namespace gpualgo::mss
