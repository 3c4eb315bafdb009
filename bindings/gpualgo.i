// Makes SWIG wrap the C API as the internal class Native, in Java and in C#. Its methods take plain addresses and
// throw on a failed status. Each language's Call class owns the memory behind those addresses.
%module Native

%{
#include <gpualgo/knn.h>
#include <gpualgo/mss.h>
#include <gpualgo/ps_sat.h>
#include <gpualgo/ps_spiking.h>
#include <gpualgo/ps_study.h>
%}

// SWIG's stdint.i is of no use: it makes int64_t either long long, which is another type on Linux,
// or long, which SWIG cuts to 32 bits.
%apply int { int32_t };
%apply long long { int64_t };
%include <enumsimple.swg>

%nodefaultctor;
%nodefaultdtor;
%ignore struct_size;
%ignore reserved;
%ignore gpualgo_transport;
%ignore gpualgo_context_set_transport;

// The Call owns the strings that structs point to, so SWIG must not copy them.
%typemap(memberin) const char* "$1 = $input;"
%warnfilter(SWIGWARN_TYPEMAP_CHARLEAK);

#if defined(SWIGJAVA)
%include "java/typemaps.i"
#else
%include "csharp/typemaps.i"
#endif
// A returned status becomes an exception, but a status parameter stays a number.
%apply int { gpualgo_status_t status };

// Gives a C struct a proxy class, which either allocates the struct in a Call's memory or wraps a given address.
%define %gpualgo_struct(NAME)
%gpualgo_proxy(NAME)
%extend NAME {
  static int64_t bytes() { return sizeof(NAME); }
}
%enddef

// generate/swig.py writes this file, with a line such as %gpualgo_struct(mss_options) for each struct.
%include "structs.i"

%include <gpualgo/gpualgo.h>
%include <gpualgo/ps_model.h>
%include <gpualgo/ps.h>
%include <gpualgo/ps_sat.h>
%include <gpualgo/ps_spiking.h>
%include <gpualgo/ps_study.h>
%include <gpualgo/knn.h>
%include <gpualgo/mss.h>

#if defined(SWIGJAVA)
%include "java/bridge.i"
#endif
