// Every C pointer is a C# pointer, and a failed status is an exception.
%csconst(1);
%rename("%(camelcase)s", %$ismember, %$isvariable, notregexmatch$name="struct_size") "";
%pragma(csharp) moduleclassmodifiers="internal static unsafe class"
%pragma(csharp) imclassclassmodifiers="internal unsafe class"

%define %gpualgo_address(TYPE, POINTER)
%typemap(ctype) TYPE "void*"
%typemap(imtype) TYPE POINTER
%typemap(cstype) TYPE POINTER
%typemap(csin) TYPE "$csinput"
%typemap(csout) TYPE { return $imcall; }
%typemap(csvarin) TYPE "set { $imcall; }"
%typemap(csvarout) TYPE "get { return $imcall; }"
%typemap(in) TYPE "$1 = reinterpret_cast<$1_ltype>($input);"
%typemap(out) TYPE "$result = (void*)$1;"
%enddef
%gpualgo_address(SWIGTYPE*, "void*")
%gpualgo_address(char*, "byte*")
%gpualgo_address(int32_t*, "int*")
%gpualgo_address(int64_t*, "long*")
%gpualgo_address(double*, "double*")

%typemap(cstype) gpualgo_status_t "void"
%typemap(csout) gpualgo_status_t { Call.Check($imcall); }

%typemap(csclassmodifiers) SWIGTYPE "internal sealed unsafe class"
%typemap(csinterfaces) SWIGTYPE ""
%typemap(csdispose) SWIGTYPE ""
%typemap(csdisposing) SWIGTYPE ""
%typemap(csbody) SWIGTYPE %{
  internal readonly void* swigCPtr;

  internal $csclassname(void* at) { swigCPtr = at; }
%}

%define %gpualgo_proxy(NAME)
%typemap(cscode) NAME %{
  internal $csclassname(Call call) : this(call.Struct(bytes())) {}
%}
%typemap(cstype) NAME* "$csclassname"
%typemap(csin) NAME* "$csinput == null ? null : $csinput.swigCPtr"
%enddef
