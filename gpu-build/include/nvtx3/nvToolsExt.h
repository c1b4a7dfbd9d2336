// NVTX, declared so that host code parses.
#pragma once

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE sizeof(nvtxEventAttributes_t)

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st* nvtxDomainHandle_t;

enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum nvtxMessageType_t { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII, NVTX_MESSAGE_TYPE_UNICODE };

struct nvtxEventAttributes_t {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t messageType;
  union {
    const char* ascii;
    const wchar_t* unicode;
  } message;
};

__GPU_HOST_API(int, nvtxRangePush, nvtxRangePushA, nvtxRangePushEx, nvtxRangePop,
               nvtxDomainRangePushEx, nvtxDomainRangePop);
__GPU_HOST_API(nvtxRangeId_t, nvtxRangeStart, nvtxRangeStartA, nvtxRangeStartEx);
__GPU_HOST_API(nvtxDomainHandle_t, nvtxDomainCreateA);
__GPU_HOST_API(void, nvtxMark, nvtxMarkA, nvtxMarkEx, nvtxRangeEnd, nvtxDomainDestroy,
               nvtxNameOsThread, nvtxNameOsThreadA, nvtxNameCategoryA, nvtxNameCudaDeviceA,
               nvtxNameCudaEventA, nvtxNameCudaStreamA);
