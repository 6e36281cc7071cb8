# Sets `result` to the CUDA architectures of this machine's GPUs, each with machine code and PTX.
# If there is no GPU that ringmill supports, as on a cluster's login node, it takes the A100's and the
# H100's. A GPU that is newer than `nvcc` runs from PTX.
function(choose_cuda_architectures result nvcc)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE listed RESULT_VARIABLE failure ERROR_QUIET)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${listed}")
  set(chosen "")
  foreach(capability IN LISTS capabilities)
    string(REPLACE "." "" architecture ${capability})
    if(architecture GREATER_EQUAL 80 AND known MATCHES "sm_${architecture}\n")
      list(APPEND chosen ${architecture})
    elseif(architecture GREATER_EQUAL 80)
      list(APPEND chosen 80-virtual)
    endif()
  endforeach()
  list(REMOVE_DUPLICATES chosen)
  if(failure OR NOT chosen)
    set(chosen 80-real 90a-real 80-virtual)
  endif()
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()
