#include "bridge.hpp"

#include <cstdlib>
#include <cstring>

namespace bridge {
namespace {

JavaVM* machine = nullptr;
jclass call_class = nullptr;  // Weak, or the class loader could never be collected.
jmethodID on_failure = nullptr;
jmethodID on_progress = nullptr;
jmethodID on_warning = nullptr;
jmethodID on_step = nullptr;

jlong address_of(const void* pointer) { return reinterpret_cast<jlong>(pointer); }

// Returns 1, which cancels the library's call, once Java has thrown.
template <class... Arguments>
int32_t call_java(jmethodID method, Arguments... arguments) {
  void* attached = nullptr;
  if (machine->GetEnv(&attached, JNI_VERSION_1_8) != JNI_OK) return 0;
  auto* env = static_cast<JNIEnv*>(attached);
  if (env->ExceptionCheck() == JNI_FALSE) env->CallStaticVoidMethod(call_class, method, arguments...);
  return env->ExceptionCheck() == JNI_FALSE ? 0 : 1;
}

int32_t report_progress(void*, const char* stage, int64_t done, int64_t total) {
  return call_java(on_progress, address_of(stage), jlong{done}, jlong{total});
}

int32_t report_warning(void*, const char* message) { return call_java(on_warning, address_of(message)); }

int32_t report_step(void*, const ps_step_t* step) { return call_java(on_step, address_of(step)); }

template <class Array, class Element>
void get_region(JNIEnv* env, void (JNIEnv::*get)(Array, jsize, jsize, Element*), jarray array, jsize count, void* to) {
  (env->*get)(static_cast<Array>(array), 0, count, static_cast<Element*>(to));
}

template <class Array, class Element>
void set_region(JNIEnv* env, void (JNIEnv::*set)(Array, jsize, jsize, const Element*), jarray array, jsize count,
                const void* from) {
  (env->*set)(static_cast<Array>(array), 0, count, static_cast<const Element*>(from));
}

}  // namespace

void throw_unless_ok(JNIEnv* env, gpualgo_status_t status) {
  if (status == GPUALGO_OK || env->ExceptionCheck() == JNI_TRUE) return;
  env->CallStaticVoidMethod(call_class, on_failure, jint{status}, address_of(gpualgo_last_error()));
}

void* allocate(int64_t bytes) { return bytes < 0 ? nullptr : std::calloc(static_cast<size_t>(bytes) + 1, 1); }
void release(void* memory) { std::free(memory); }

int64_t text_length(const char* text) { return static_cast<int64_t>(std::strlen(text)); }
int64_t load_word(const void* from) { return *static_cast<const int64_t*>(from); }
void store_word(void* to, int64_t word) { *static_cast<int64_t*>(to) = word; }

void copy_from_array(JNIEnv* env, jarray array, gpualgo_type_t type, int32_t count, void* to) {
  switch (type) {
    case GPUALGO_INT16:
    case GPUALGO_FLOAT16:
    case GPUALGO_BFLOAT16:
      return get_region(env, &JNIEnv::GetShortArrayRegion, array, count, to);
    case GPUALGO_INT32:
      return get_region(env, &JNIEnv::GetIntArrayRegion, array, count, to);
    case GPUALGO_INT64:
      return get_region(env, &JNIEnv::GetLongArrayRegion, array, count, to);
    case GPUALGO_FLOAT32:
      return get_region(env, &JNIEnv::GetFloatArrayRegion, array, count, to);
    case GPUALGO_FLOAT64:
      return get_region(env, &JNIEnv::GetDoubleArrayRegion, array, count, to);
    default:
      return get_region(env, &JNIEnv::GetByteArrayRegion, array, count, to);
  }
}

void copy_to_array(JNIEnv* env, const void* from, gpualgo_type_t type, int32_t count, jarray array) {
  switch (type) {
    case GPUALGO_INT16:
      return set_region(env, &JNIEnv::SetShortArrayRegion, array, count, from);
    case GPUALGO_INT32:
      return set_region(env, &JNIEnv::SetIntArrayRegion, array, count, from);
    case GPUALGO_INT64:
      return set_region(env, &JNIEnv::SetLongArrayRegion, array, count, from);
    case GPUALGO_FLOAT32:
      return set_region(env, &JNIEnv::SetFloatArrayRegion, array, count, from);
    case GPUALGO_FLOAT64:
      return set_region(env, &JNIEnv::SetDoubleArrayRegion, array, count, from);
    default:
      return set_region(env, &JNIEnv::SetByteArrayRegion, array, count, from);
  }
}

void* buffer_address(JNIEnv* env, jobject buffer) { return env->GetDirectBufferAddress(buffer); }

void* progress_callback() { return reinterpret_cast<void*>(report_progress); }
void* warning_callback() { return reinterpret_cast<void*>(report_warning); }
void* trace_callback() { return reinterpret_cast<void*>(report_step); }

}  // namespace bridge

extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* machine, void*) {
  void* attached = nullptr;
  if (machine->GetEnv(&attached, JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
  auto* env = static_cast<JNIEnv*>(attached);
  jclass call = env->FindClass("gpualgo/Call");
  if (call == nullptr) return JNI_ERR;
  const auto find = [&](jmethodID& method, const char* name, const char* signature) {
    method = env->GetStaticMethodID(call, name, signature);
    return method != nullptr;
  };
  if (!find(bridge::on_failure, "onFailure", "(IJ)V") || !find(bridge::on_progress, "onProgress", "(JJJ)V") ||
      !find(bridge::on_warning, "onWarning", "(J)V") || !find(bridge::on_step, "onStep", "(J)V")) {
    return JNI_ERR;
  }
  bridge::machine = machine;
  bridge::call_class = static_cast<jclass>(env->NewWeakGlobalRef(call));
  return bridge::call_class != nullptr ? JNI_VERSION_1_8 : JNI_ERR;
}
