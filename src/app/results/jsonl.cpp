#include <app/results/jsonl.hpp>

#include <app/results/fields.hpp>
#include <app/results/limits.hpp>
#include <app/support/errors.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <map>

namespace tilemul::app {
namespace {

using Json = nlohmann::ordered_json;

struct FieldWriter {
  Json &object;

  template <class Value>
  void operator()(char const *field, Value const &value) const {
    if constexpr (std::is_enum_v<Value>)
      object[field] = std::string(name(value));
    else if constexpr (std::is_same_v<Value, RegisterBlock>)
      object[field] = to_string(value);
    else if constexpr (std::is_same_v<Value, Measured>)
      object[field] = value && std::isfinite(*value) ? Json(*value) : Json(nullptr);
    else
      object[field] = value;
  }
};

std::string line_of(Json const &object) {
  // A label may hold bytes that are not UTF-8, and JSON may not.
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

template <class Enum, class Names>
bool read_name(Json const &json, Names const &names, Enum &value) {
  auto const found = std::find(names.begin(), names.end(), json.get<std::string>());
  value = static_cast<Enum>(found - names.begin());
  return found != names.end();
}

// Each returns false, or throws, for a value that the field cannot have.
bool read(Json const &json, Op &value) { return read_name(json, op_names, value); }
bool read(Json const &json, ScalarType &value) { return read_name(json, type_names, value); }
bool read(Json const &json, Layout &value) { return read_name(json, layout_names, value); }
bool read(Json const &json, Trans &value) { return read_name(json, trans_names, value); }
bool read(Json const &json, Init &value) { return read_name(json, init_names, value); }
bool read(Json const &json, Status &value) { return read_name(json, status_names, value); }

bool read(Json const &json, RegisterBlock &value) {
  auto const text = json.get<std::string>();
  return text.empty() || (std::sscanf(text.c_str(), "%4dx%4d", &value.rows, &value.cols) == 2 &&
                          value.rows > 0 && value.cols > 0);
}

bool read(Json const &json, Measured &value) {
  value = json.get<double>();
  return *value >= 0;
}

template <class Value>
bool read(Json const &json, Value &value) {
  if constexpr (std::is_integral_v<Value> && !std::is_same_v<Value, bool>) {
    if (!json.is_number_unsigned() ||
        json.get<std::uint64_t>() > std::uint64_t{std::numeric_limits<Value>::max()})
      return false;
  }
  json.get_to(value);
  return true;
}

/// Fields that it does not know are left alone, and absent ones keep their defaults.
struct FieldReader {
  Json const &object;

  template <class Value>
  void operator()(char const *field, Value &value) const {
    auto const found = object.find(field);
    try {
      if (found == object.end() || found->is_null() || read(*found, value))
        return;
    } catch (Json::type_error const &) { // reported below
    }
    throw InputError(fmt::format("\"{}\" cannot be {:.40}", field,
                                 found->is_primitive() ? found->dump() : found->type_name()));
  }
};

RunRecord run_from(Json const &object) {
  int format = 0;
  FieldReader{object}("format", format);
  if (format > newest_format)
    throw InputError(fmt::format("format {} is newer than this tilemul reads, which is format {}",
                                 format, newest_format));
  if (format == 0)
    throw InputError("the run has no \"format\"");
  RunRecord run;
  for_each_run_field(run, FieldReader{object});
  return run;
}

CaseRecord case_from(Json const &object) {
  for (char const *field : {"op", "backend", "kernel", "type", "m", "n", "k", "status"})
    if (!object.contains(field) || object[field].is_null())
      throw InputError(fmt::format("the case has no \"{}\"", field));
  CaseRecord record;
  for_each_case_field(record, FieldReader{object});
  if (record.what.input.operations() == 0)
    throw InputError("the case has a size of 0");
  if (record.status == Status::ok && !(record.seconds > 0 && record.gflops > 0))
    throw InputError(R"(the case is "ok" but has no "seconds" or no "gflops")");
  record.note_wide_spread(); // older versions did not
  return record;
}

/// Such as `type "cf32"`, for a case that a later version may have written. Otherwise empty.
std::string unknown_name_in(Json const &object) {
  auto const check = [&](char const *field, auto value) {
    auto const found = object.find(field);
    bool const is_unknown = found != object.end() && found->is_string() && !read(*found, value);
    return is_unknown ? fmt::format("{} {:.40}", field, found->dump()) : "";
  };
  std::string const op = check("op", Op());
  return op.empty() ? check("type", ScalarType()) : op;
}

class Assembler {
public:
  explicit Assembler(std::vector<Run> &runs) : runs_(runs) {}

  void add(Json const &object) {
    std::string kind;
    if (object.is_object())
      FieldReader{object}("record", kind);
    if (kind == "run")
      add(run_from(object));
    else if (runs_.empty() || kind.empty())
      throw InputError("this is not a record of tilemul compare -o FILE.jsonl");
    else if (kind == "case")
      add_case(object);
    else if (kind == "sample")
      for_each_sample_field(runs_.back().samples.emplace_back(), FieldReader{object});
  }

  /// How many cases were left out, by the name that is unknown.
  std::map<std::string, std::size_t> const &unknown() const { return unknown_; }

private:
  void add_case(Json const &object) {
    std::string const name = unknown_name_in(object);
    if (name.empty())
      return add(case_from(object));
    ++unknown_[name];
    ++runs_.back().unknown_cases;
  }

  void add(RunRecord const &run) {
    if (!run.resumed || runs_.empty()) {
      runs_.push_back({run, {}, {}});
      earlier_.clear();
      indexed_ = 0;
      return;
    }
    runs_.back().resumptions.push_back(run);
    for (Cases const &cases = runs_.back().cases; indexed_ < cases.size(); ++indexed_)
      earlier_[cases[indexed_].key()] = indexed_;
  }

  void add(CaseRecord const &record) {
    if (auto const tried = earlier_.find(record.key()); tried != earlier_.end())
      runs_.back().cases[tried->second] = record;
    else
      runs_.back().cases.push_back(record);
  }

  std::vector<Run> &runs_;
  std::map<decltype(CaseRecord().key()), std::size_t> earlier_; // cases from before a resumption
  std::size_t indexed_ = 0; // how many of the run's cases that covers
  std::map<std::string, std::size_t> unknown_;
};

constexpr std::string_view run_opening = R"({"record":"run")";

/// The line, or its parts if cat has joined a file to one that did not end with a newline.
std::vector<std::string_view> records_in(std::string_view line) {
  std::size_t next = line.find(run_opening, 1);
  if (next == std::string::npos || Json::accept(line))
    return {line};
  std::vector<std::string_view> parts;
  for (std::size_t at = 0; at != std::string::npos; at = next) {
    next = line.find(run_opening, at + 1);
    parts.push_back(line.substr(at, next - at));
  }
  return parts;
}

} // namespace

std::string json_line(RunRecord const &run) {
  Json object{{"record", "run"}};
  for_each_run_field(run, FieldWriter{object});
  return line_of(object);
}

std::string json_line(CaseRecord const &record) {
  Json object{{"record", "case"}};
  for_each_case_field(record, FieldWriter{object});
  if (record.what.input.batch == 0) // format 1 has no such field
    object.erase("batch");
  return line_of(object);
}

std::string json_line(Sample const &sample) {
  Json object{{"record", "sample"}};
  for_each_sample_field(sample, FieldWriter{object});
  return line_of(object);
}

Run parse_lines(std::string const &lines) {
  std::vector<Run> runs(1);
  Assembler assembler(runs);
  for (std::string const &line : split(lines, '\n'))
    if (!line.empty())
      assembler.add(Json::parse(std::string_view(line)));
  return runs.back();
}

RunRecord as_saved(RunRecord const &run) { return parse_lines(json_line(run)).record; }

ResultsFile read_results(std::string const &path) {
  std::ifstream lines(path, std::ios::binary);
  ResultsFile file;
  Assembler assembler(file.runs);
  std::size_t offset = 0;
  std::size_t number = 1;
  try {
    for (std::string line; read_line(lines, line); ++number, offset += line.size() + 1) {
      if (line.find_first_not_of(" \t\r") == std::string::npos)
        continue;
      std::size_t end = 0;
      for (std::string_view const text : records_in(line)) {
        end += text.size();
        require_within_limits(text);
        Json const object = Json::parse(text, nullptr, false);
        bool const is_ours =
            !file.runs.empty() || run_opening.rfind(text.substr(0, run_opening.size()), 0) == 0;
        bool const run_follows = end < line.size();
        if (object.is_discarded() && is_ours && (run_follows || lines.peek() == EOF)) {
          warn(fmt::format("{}:{}: the last line{} is torn, as after a kill; it is left out", path,
                           number, run_follows ? " of a run" : ""));
          continue;
        }
        assembler.add(object);
        file.intact_bytes = offset + end;
      }
    }
  } catch (InputError const &error) {
    throw InputError(fmt::format("{}:{}: {}", path, number, error.what()));
  }
  if (lines.bad() || !lines.is_open())
    throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  for (auto const &[name, count] : assembler.unknown())
    warn(fmt::format("{}: this tilemul does not know the {}, so it leaves out {}", path, name,
                     counted(count, "case")));
  return file;
}

std::vector<Run> read_runs(std::vector<std::string> const &paths) {
  std::vector<Run> all;
  for (std::string const &path : paths) {
    std::vector<Run> runs = read_results(path).runs;
    if (runs.empty())
      throw InputError(path + " holds no results");
    std::move(runs.begin(), runs.end(), std::back_inserter(all));
  }
  return all;
}

} // namespace tilemul::app
