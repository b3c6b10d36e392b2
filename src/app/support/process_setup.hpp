#pragma once

namespace tilemul::app {

/// Prepares for closed standard streams and for ulimits. Call it before any file is opened.
void set_up_process();

} // namespace tilemul::app
