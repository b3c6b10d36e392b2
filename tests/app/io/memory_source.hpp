#pragma once

#include <app/io/source.hpp>

namespace tilemul::test {

/// The bytes of a file, without the file.
class MemorySource final : public app::io::Source {
public:
  explicit MemorySource(std::string bytes) : bytes_(std::move(bytes)) {}

  std::size_t read(char *to, std::size_t bytes) override {
    std::size_t const count = bytes_.copy(to, bytes, offset_);
    offset_ += count;
    return count;
  }

  std::optional<std::size_t> size() const override { return bytes_.size(); }

private:
  std::string bytes_;
  std::size_t offset_ = 0;
};

} // namespace tilemul::test
