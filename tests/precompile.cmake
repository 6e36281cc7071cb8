# Precompiles the standard headers, which saves up to half of a build's time. The checks that cannot
# share another build's objects through ccache pass this file as CMAKE_PROJECT_INCLUDE.
function(precompile_standard_headers)
  foreach(target _native ringmill_host ringmill_neon ringmill_no_gpu ringmill_portable ringmill_provider)
    if(TARGET ${target})
      target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <chrono> <cmath>
        <functional> <map> <memory> <mutex> <optional> <span> <stdexcept> <string> <thread> <vector>)
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL precompile_standard_headers)
