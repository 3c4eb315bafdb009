// Line charts as SVG, for --plot.
#pragma once

#include <string>
#include <vector>

namespace cli {

struct PlotPoint {
  double x;
  double y;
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
  std::vector<PlotLine> lines;
  std::vector<PlotBand> bands;
};

// Stacks the plots in one picture.
void save_plots(const std::string& path, const std::vector<Plot>& plots);

}  // namespace cli
