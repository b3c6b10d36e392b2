#pragma once

#include <app/compute/backend.hpp>

#include <memory>

namespace tilemul::app {

/// The operations on matrices of T, on an instance that must outlive them.
template <class T, class Space>
std::unique_ptr<OperationsOn<T>> make_operations(Space const &space);

} // namespace tilemul::app
