#include <tilemul/core/kernels.hpp>

namespace tilemul::detail {
namespace {

template <class Table, class Row, class Enum>
constexpr bool is_in_order(Table const &table, Enum Row::*key) {
  for (std::size_t index = 0; index < table.size(); ++index)
    if (table[index].*key != static_cast<Enum>(index))
      return false;
  return true;
}

static_assert(is_in_order(kernel_table, &KernelRow::kernel),
              "kernel_table must follow the order of the enumeration Kernel");
static_assert(is_in_order(signatures, &Signature::type),
              "TILEMUL_FOR_EACH_SIGNATURE must follow the order of ScalarType");

} // namespace

std::string obstacle(Kernel kernel, ScalarType type, int capability) {
  KernelRow const &limits = row(kernel);
  if (limits.serves(type, capability))
    return {};
  if (limits.types.contains(type))
    return "it needs " + std::string(limits.devices.name);
  std::string served;
  for (Signature const &other : signatures)
    if (limits.types.contains(other.type))
      served.append(served.empty() ? "" : ", ").append(other.name);
  return "it multiplies " + served + " only";
}

} // namespace tilemul::detail
