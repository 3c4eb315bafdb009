// After the model, every number but a count is 64 bits. docs/internals/p-systems.md gives the order.
#include "ps/run/checkpoint.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "core/cluster/ranks.hpp"
#include "ps/backends/bdd/archive.hpp"
#include "ps/formats/model_archive.hpp"
#include "ps/formats/network_archive.hpp"
#include "ps/formats/subtree_archive.hpp"
#include "ps/model/subtree_pool.hpp"
#include "ps/planes/bit_copy.hpp"
#include "ps/semantics/fixed/fixed_system.hpp"

namespace gpualgo::ps {
namespace {

constexpr ArchiveKind kCheckpoint{"GPUALGOP", "P system checkpoint", 2};

// A count of objects can be the sum of a term and idle copies, so this bounds them all by their total, with a margin
// for its rounding. The counts within populations are stored digit by digit, and need no words.
CountWords words_needed(const Computation& computation) {
  const Configuration& configuration = computation.configuration;
  long double objects = configuration.subtrees ? configuration.subtrees->objects(configuration.root) : 0;
  for (const Term& term : configuration.membranes.terms) objects += static_cast<long double>(term.count);
  for (const auto& entry : configuration.idle) objects += entry.second->copies();
  for (const auto& entry : computation.environment) objects += static_cast<long double>(entry.second);
  const bool fits = objects < 0x1p62 && std::max(computation.peak_membranes, configuration.size) <= kInt64Max;
  return fits ? CountWords::one : CountWords::two;
}

enum StoredForm : int64_t { kOneByOne, kAsPlanes, kAsDiagrams };

StoredForm form_of(const Cohort& cohort, const SymbolicStore* symbolic) {
  if (!cohort.population) return kOneByOne;
  return symbolic != nullptr && &cohort.population->planes->store() == symbolic->planes.get() ? kAsDiagrams : kAsPlanes;
}

// `archive` is null on ranks that only help to read the planes.
void write_planes(const Job& job, const Planes& planes, ArchiveWriter* archive) {
  const PlaneSource source = planes.read_all(job);
  const int64_t size = saturated(planes.size());
  std::vector<uint64_t> words(words_for(size));
  for (int32_t plane = 0; plane < planes.count(); ++plane) {
    job.report("saving", plane, planes.count());
    source(plane, words);
    fill_bits(words.data(), size, std::ssize(words) * kWordBits - size, false);
    if (archive != nullptr) archive->write_bytes(words.data(), std::ssize(words) * int64_t{sizeof(uint64_t)});
  }
}

void write_columns(ArchiveWriter& archive, const Population& population) {
  archive.write<int64_t>(population.planes->count());
  archive.write<int64_t>(population.plus);
  archive.write<int64_t>(population.minus);
  archive.write<int64_t>(std::ssize(population.columns));
  for (const Column& column : population.columns) {
    archive.write<int64_t>(column.object);
    archive.write<int64_t>(column.count.width());
    for (int place = 0; place < column.count.width(); ++place) {
      archive.write<int64_t>(column.count.digit(population.digits, place));
    }
  }
}

void write_cohort(ArchiveWriter& archive, const Configuration& configuration, const Cohort& cohort, StoredForm form,
                  CountWords words) {
  for (const int64_t number : {int64_t{cohort.label}, cohort.parent}) archive.write(number);
  write_count(archive, cohort.size(), words);
  archive.write<int64_t>(form);
  if (cohort.population) write_columns(archive, *cohort.population);
  Membranes one;
  for (int64_t member = cohort.members.begin; member < cohort.members.end; ++member) {
    one.clear();
    configuration.copy_whole({member, member + 1}, one);
    archive.write<int64_t>(static_cast<int>(one.charges[0]));
    write_terms(archive, one.terms, words);
  }
}

void write_history(ArchiveWriter& archive, const Simulation& simulation, CountWords words) {
  const ps_options_t& options = simulation.options();
  const Computation& computation = simulation.computation();
  archive.write(static_cast<int64_t>(simulation.model().kind));
  archive.write(static_cast<int64_t>(words));
  write_model(archive, simulation.model());
  for (const int64_t number : {int64_t{options.policy}, options.seed, options.spread_from, computation.steps}) {
    archive.write(number);
  }
  write_count(archive, computation.peak_membranes, words);
  for (const int64_t step : {computation.first_answer_step, computation.competition_step}) archive.write(step);
  if (computation.competition_step > 0) {
    archive.write<int64_t>(computation.conflict.rule);
    archive.write<int64_t>(computation.conflict.rival);
  }
  write_terms(archive, root_is_environment(simulation.model().kind) ? Multiset() : simulation.environment(), words);
  archive.write<int64_t>(std::ssize(computation.configuration.cohorts));
}

Input open_checkpoint(const Job& job, const std::string& path) {
  Input input = Input::open(job, path);
  if (input.peek(kEnsembleSignature.size()) == kEnsembleSignature) {
    fail(GPUALGO_BAD_INPUT,
         "{}: this is the checkpoint of an ensemble; resume it with its model and its number of runs", input.name());
  }
  return input;
}

class CheckpointReader {
 public:
  CheckpointReader(const Job& job, const std::string& path)
      : job_(job), input_(open_checkpoint(job, path)), archive_(input_, kCheckpoint) {}

  std::unique_ptr<Simulation> read() {
    SystemKind kind = SystemKind::active_membranes;
    if (archive_.version() >= 2) {
      kind = static_cast<SystemKind>(read_known(0, std::ssize(system_kinds()) - 1, "a kind of P system"));
      words_ = static_cast<CountWords>(read_known(1, 2, "a width of counts"));
    }
    Model model = read_model(archive_, kind);
    auto options = GPUALGO_INIT(ps_options_t);
    options.policy = static_cast<ps_policy_t>(archive_.read_between(PS_POLICY_FIRST, PS_POLICY_RANDOM, "the policy"));
    options.seed = archive_.read<int64_t>();
    options.spread_from = archive_.read_between(0, kInt64Max, "an option");
    simulation_ = std::make_unique<Simulation>(job_, std::move(model), options);

    Computation computation = read_history();
    const bool may_share = archive_.version() >= 2 && kind == SystemKind::active_membranes;
    const int64_t cohorts = archive_.read_between(may_share ? 0 : 1, kInt64Max, "the number of cohorts");
    if (cohorts == 0) computation.configuration = read_subtrees(job_, archive_, simulation_->model(), words_);
    for (int64_t left = cohorts; left > 0; --left) read_cohort(computation.configuration);
    if (const FixedSystem* fixed = simulation_->compiled().fixed();
        fixed != nullptr && !fixed->fits(computation.configuration)) {
      archive_.fail_damaged("its membranes are not those of its model");
    }
    if (kind == SystemKind::spiking) {
      computation.configuration.delayed =
          read_delayed_firings(archive_, std::ssize(simulation_->model().membranes), computation.steps);
      computation.trains = read_trains(archive_, simulation_->model().network, computation.steps);
    }
    archive_.finish();
    if (cohorts > 0) computation.configuration.link();
    diagram_reader_.reset();
    simulation_->resume(job_, std::move(computation));
    return std::move(simulation_);
  }

 private:
  const Model& model() const { return simulation_->model(); }

  // Reads a number whose other values are left for later releases.
  int64_t read_known(int64_t lowest, int64_t highest, std::string_view what) {
    const auto stored = archive_.read<int64_t>();
    if (stored < lowest || stored > highest) {
      fail(GPUALGO_UNSUPPORTED, "{}: this checkpoint has {} ({}) that this library does not know; upgrade gpualgo",
           input_.name(), what, stored);
    }
    return stored;
  }

  Computation read_history() {
    Computation computation;
    computation.steps = archive_.read_between(0, kInt64Max / 2, "the number of steps");
    computation.peak_membranes = read_positive_count(archive_, words_, "the peak of membranes");
    computation.first_answer_step = archive_.read_between(0, computation.steps, "the step of the answer");
    computation.competition_step = archive_.read_between(0, computation.steps, "the step of competition");
    if (computation.competition_step > 0) {
      for (RuleId* rule : {&computation.conflict.rule, &computation.conflict.rival}) {
        *rule = static_cast<RuleId>(archive_.read_between(0, model().rules.size() - 1, "a competing rule"));
      }
    }
    Count sent_out = 0;
    for (const Term& term : read_terms(archive_, model().objects.size(), words_)) {
      computation.environment[term.object] = term.count;
      sent_out = capped_sum(sent_out, term.count);
    }
    if (model().kind == SystemKind::active_membranes && sent_out > computation.steps) {
      archive_.fail_damaged("the environment has more objects than there were steps");
    }
    return computation;
  }

  void read_cohort(Configuration& configuration) {
    job_.poll();
    Membranes& membranes = configuration.membranes;
    const bool is_skin = configuration.cohorts.empty();
    const LabelId skin = skin_label(model());
    Cohort cohort;
    cohort.label =
        static_cast<LabelId>(archive_.read_between(is_skin ? skin : 0, is_skin ? skin : skin - 1, "a label"));
    const int64_t first_parent = is_skin ? kNoParent : std::max<int64_t>(configuration.cohorts.back().parent, 0);
    cohort.parent = archive_.read_between(first_parent, membranes.size() - 1, "a parent");
    if (is_tissue(model().kind) && !is_skin &&
        (cohort.parent != 0 || cohort.label == model().membranes[0].label ||
         !cell_labels_.insert(cohort.label).second)) {
      archive_.fail_damaged("its cells do not form a tissue");
    }
    const Count size = read_positive_count(archive_, words_, "the size of a cohort");
    if (size > (is_skin ? 1 : kMostCount - 1)) archive_.fail_damaged("the size of a cohort is too large");
    cohort.members.begin = membranes.size();
    const StoredForm last_form = archive_.version() >= 2 ? kAsDiagrams : kAsPlanes;
    const int64_t form = archive_.read_between(kOneByOne, is_skin ? kOneByOne : last_form, "the form of a cohort");
    if (form != kOneByOne) {
      cohort.population = read_population(size, static_cast<StoredForm>(form));
    } else {
      for (int64_t member = 0; member < size; ++member) {
        const Charge charge = read_charge(archive_);
        membranes.append(charge, read_terms(archive_, model().objects.size(), words_));
        job_.require_memory(2 * (membranes.size() + std::ssize(membranes.terms)) * int64_t{sizeof(Term)},
                            "the checkpoint");
      }
    }
    cohort.members.end = membranes.size();
    configuration.cohorts.push_back(std::move(cohort));
  }

  PlanesPtr read_planes(int64_t size, int32_t count) {
    const int64_t plane_bytes = words_for(size) * int64_t{sizeof(uint64_t)};
    if (input_.size() && saturating_product(count, plane_bytes) > *input_.size()) {
      archive_.fail_damaged("it is shorter than its planes");
    }
    job_.require_memory(saturating_product(plane_bytes, 2), "the checkpoint");
    if (size > kInt64Max / 2) archive_.fail_damaged("a cohort is too large for bit planes");
    Store& store = simulation_->placement().store_for(job_, size);
    return store.load(job_, size, count, [&](int32_t plane, std::span<uint64_t> words) {
      job_.report("loading", plane, count);
      archive_.read_bytes(words.data(), plane_bytes);
    });
  }

  PlanesPtr read_diagrams(Count size, int32_t count) {
    if (!diagram_reader_) {
      SymbolicStore* const own = simulation_->placement().adopt_diagrams();
      diagram_reader_.emplace(job_, archive_, own != nullptr ? *own : temporary_diagrams_.emplace(temporary_budget_));
    }
    PlanesPtr planes = diagram_reader_->read(size, count);
    if (!temporary_diagrams_) return planes;
    try {
      const PlaneSource source = planes->read_all(job_);
      return simulation_->placement().store_for(job_, saturated(size)).load(job_, saturated(size), count, source);
    } catch (const Error& error) {
      if (error.status() != GPUALGO_OUT_OF_MEMORY) throw;
      fail(error.status(),
           "{}: {}; the back ends auto and symbolic can resume it as the decision diagrams that it holds",
           input_.name(), error.what());
    }
  }

  PopulationPtr read_population(Count size, StoredForm form) {
    auto population = std::make_shared<Population>();
    const int64_t planes = archive_.read_between(0, 1 << 30, "the number of planes");
    const auto read_bit = [&] {
      return static_cast<Bit>(archive_.read_between(0, 2 * planes + 1, "a plane's number"));
    };
    population->plus = read_bit();
    population->minus = read_bit();
    std::vector<bool> is_listed(model().objects.size());
    for (int64_t left = archive_.read_between(0, model().objects.size(), "the number of columns"); left > 0; --left) {
      const auto object = static_cast<ObjectId>(archive_.read_between(0, model().objects.size() - 1, "an object"));
      std::vector<Bit> digits(archive_.read_between(1, kCountDigits, "the digits of a count"));
      std::ranges::generate(digits, read_bit);
      const Number count = append_number(population->digits, digits);
      if (is_listed[object] || count.is_zero()) archive_.fail_damaged("a column is empty or listed twice");
      is_listed[object] = true;
      population->columns.push_back({object, count});
    }

    const auto count = static_cast<int32_t>(planes);
    population->planes = form == kAsPlanes ? read_planes(saturated(size), count) : read_diagrams(size, count);
    const std::array<CountQuery, 3> charges{
        {{population->plus, population->minus}, {population->plus}, {population->minus}}};
    const std::vector<Count> counts = Circuit(job_, population->planes).count(charges);
    if (counts[0] > 0) archive_.fail_damaged("a membrane has two charges");
    population->charged = {size - counts[1] - counts[2], counts[1], counts[2]};
    return population;
  }

  const Job& job_;
  Input input_;
  ArchiveReader archive_;
  CountWords words_ = CountWords::one;
  std::unique_ptr<Simulation> simulation_;
  std::set<LabelId> cell_labels_;  // A tissue has one cohort for each label.
  // On a back end without diagrams, stored diagrams are loaded here and then converted to bit planes.
  HostBudget temporary_budget_;
  std::optional<SymbolicStore> temporary_diagrams_;
  std::optional<BddReader> diagram_reader_;
};

}  // namespace

void save_checkpoint(const Job& job, const Simulation& simulation, const std::string& path) {
  const HostBudget::Reading reading = simulation.begin_reading();
  const Configuration& configuration = simulation.computation().configuration;
  const SymbolicStore* const symbolic = simulation.placement().symbolic_store();
  const CountWords words = words_needed(simulation.computation());
  std::optional<ArchiveWriter> archive;
  std::optional<BddWriter> diagram_writer;
  if (rank_of(job) == 0) {
    write_history(archive.emplace(job, path, kCheckpoint), simulation, words);
    if (symbolic != nullptr) diagram_writer.emplace(job, *archive, symbolic->diagrams);
  }
  for (const Cohort& cohort : configuration.cohorts) {
    const StoredForm form = form_of(cohort, symbolic);
    if (archive) write_cohort(*archive, configuration, cohort, form, words);
    if (form == kAsPlanes) write_planes(job, *cohort.population->planes, archive ? &*archive : nullptr);
    if (form == kAsDiagrams && diagram_writer) diagram_writer->write(*cohort.population->planes);
  }
  if (archive && configuration.subtrees) write_subtrees(job, *archive, configuration, words);
  if (archive && simulation.model().kind == SystemKind::spiking) {
    write_delayed_firings(*archive, configuration.delayed);
    write_trains(*archive, simulation.computation().trains);
  }
  if (archive) archive->commit();
}

std::unique_ptr<Simulation> load_checkpoint(const Job& job, const std::string& path) {
  return CheckpointReader(job, path).read();
}

}  // namespace gpualgo::ps
