// Line charts and raster plots as SVG.
#pragma once

#include <string>
#include <vector>

namespace cli {

struct PlotPoint {
  double x;
  double y;
  double spread = 0;  // The line is shaded this far above and below.
};

struct PlotLine {
  std::string name;
  std::vector<PlotPoint> points;
};

// A shaded stretch of the x axis.
struct PlotBand {
  double start;
  double end;
};

struct Plot {
  std::string title;
  std::string x_label;
  std::string y_label;
  bool logarithmic_y = false;
  bool starts_at_zero = false;  // The y axis begins at 0, and spreads end there.
  std::vector<PlotLine> lines;
  std::vector<PlotBand> bands;
};

// Stacks the plots in one picture.
void save_plots(const std::string& path, const std::vector<Plot>& plots);

// A row for each name, with a mark for each '1' among its digits. The first digit is step 1.
void save_raster(const std::string& path, const std::vector<std::string>& names,
                 const std::vector<std::string>& digits);

}  // namespace cli
