// Every C pointer is a Pointer, and a failed status is an exception made before the native call returns.
%{
#include "java/bridge.hpp"
%}

%javaconst(1);
%rename("%(lowercamelcase)s", %$ismember, %$isvariable, notregexmatch$name="struct_size") "";
%pragma(java) moduleclassmodifiers="final class"
%pragma(java) jniclassclassmodifiers="final class"
%pragma(java) jniclasscode=%{
  static { NativeLibraries.load(); }
%}

%define %gpualgo_address(TYPE)
%typemap(jni) TYPE "jlong"
%typemap(jtype) TYPE "long"
%typemap(jstype) TYPE "Pointer"
%typemap(javain) TYPE "$javainput.address()"
%typemap(javaout) TYPE { return new Pointer($jnicall); }
%typemap(in) TYPE "$1 = reinterpret_cast<$1_ltype>($input);"
%typemap(out) TYPE "$result = reinterpret_cast<jlong>($1);"
%typemap(freearg) TYPE ""
%enddef
%gpualgo_address(SWIGTYPE*)
%gpualgo_address(char*)

%typemap(jni) gpualgo_status_t "void"
%typemap(jtype) gpualgo_status_t "void"
%typemap(jstype) gpualgo_status_t "void"
%typemap(javaout) gpualgo_status_t { $jnicall; }
%typemap(out, null="") gpualgo_status_t "bridge::throw_unless_ok(jenv, $1);"

%typemap(javaclassmodifiers) SWIGTYPE "final class"
%typemap(javafinalize) SWIGTYPE ""
%typemap(javadestruct) SWIGTYPE ""
%typemap(javabody) SWIGTYPE %{
  final long swigCPtr;

  $javaclassname(Pointer at) { swigCPtr = at.address(); }
%}

%define %gpualgo_proxy(NAME)
%typemap(javacode) NAME %{
  $javaclassname(Call call) { this(call.struct(bytes())); }
%}
%typemap(jstype) NAME* "$javaclassname"
%typemap(javain) NAME* "$javainput == null ? 0 : $javainput.swigCPtr"
%enddef
