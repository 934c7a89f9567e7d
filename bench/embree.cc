// Times an opaque benchmark scene in Embree 3, the ray tracer under OSPRay, and prints one line of JSON. `run.js` builds it.
// Usage: embree MODEL.ply WIDTH HEIGHT FRAMES ORBIT_DEGREES      The camera is that of `workloads.js`.
// It casts one ray a pixel, in packets of 4x4 on every core, and shades by the face's normal. OSPRay does more than that.
#include <embree3/rtcore.h>
#include <sys/resource.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <thread>
#include <vector>

static double nowMs() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Reads the one layout of binary PLY that the benchmarks write.
static RTCGeometry readPly(RTCDevice device, const char *path) {
  FILE *file = fopen(path, "rb");
  size_t vertexCount = 0, faceCount = 0;
  for (char line[256]; fgets(line, sizeof line, file) && strcmp(line, "end_header\n");) {
    if (!sscanf(line, "element vertex %zu", &vertexCount)) sscanf(line, "element face %zu", &faceCount);
  }
  RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  void *vertices = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, vertexCount);
  char *indices = (char *)rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, faceCount);
  fread(vertices, 12, vertexCount, file);
  for (size_t face = 0; face < faceCount && fgetc(file) == 3; face++) fread(indices + 12 * face, 12, 1, file);
  fclose(file);
  rtcCommitGeometry(mesh);
  return mesh;
}

struct Frame {
  RTCScene scene;
  int width, height;
  float angle;
  std::vector<unsigned> pixels;
};

static void tracePacket(Frame &frame, int left, int top) {
  const float height = 0.6f, distance = 3.4f, reach = std::hypot(height, distance);
  const float sine = std::sin(frame.angle), cosine = std::cos(frame.angle);
  const float pixelSize = 2 * std::tan(20 * M_PI / 180) / frame.height;
  alignas(64) int valid[16];
  RTCRayHit16 packet = {};
  for (int lane = 0; lane < 16; lane++) {
    float right = (left + lane % 4 + 0.5f - frame.width / 2.0f) * pixelSize;
    float up = (frame.height / 2.0f - top - lane / 4 - 0.5f) * pixelSize;
    float outward = -(distance + up * height) / reach;
    valid[lane] = -1;
    packet.ray.org_x[lane] = distance * sine, packet.ray.org_y[lane] = height, packet.ray.org_z[lane] = distance * cosine;
    packet.ray.dir_x[lane] = outward * sine + right * cosine;
    packet.ray.dir_y[lane] = (up * distance - height) / reach;
    packet.ray.dir_z[lane] = outward * cosine - right * sine;
    packet.ray.tfar[lane] = INFINITY, packet.ray.mask[lane] = -1, packet.hit.geomID[lane] = RTC_INVALID_GEOMETRY_ID;
  }
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
  rtcIntersect16(valid, frame.scene, &context, &packet);
  for (int lane = 0; lane < 16; lane++) {
    float x = packet.hit.Ng_x[lane], y = packet.hit.Ng_y[lane], z = packet.hit.Ng_z[lane];
    bool isHit = packet.hit.geomID[lane] != RTC_INVALID_GEOMETRY_ID;
    unsigned grey = isHit ? 255 * std::fabs(x * sine + z * cosine) / std::sqrt(x * x + y * y + z * z) : 0;
    frame.pixels[(top + lane / 4) * frame.width + left + lane % 4] = grey * 0x010101;
  }
}

static void trace(Frame &frame) {
  std::atomic<int> nextRow(0);
  std::vector<std::thread> threads(std::thread::hardware_concurrency());
  for (auto &thread : threads) {
    thread = std::thread([&] {
      for (int top; (top = nextRow.fetch_add(4)) < frame.height;)
        for (int left = 0; left < frame.width; left += 4) tracePacket(frame, left, top);
    });
  }
  for (auto &thread : threads) thread.join();
}

int main(int, char **words) {
  const double startMs = nowMs();
  const int width = atoi(words[2]), height = atoi(words[3]), frameCount = atoi(words[4]);
  RTCDevice device = rtcNewDevice(nullptr);
  Frame frame = {rtcNewScene(device), width, height, 0, std::vector<unsigned>(width * height)};
  rtcAttachGeometry(frame.scene, readPly(device, words[1]));
  rtcCommitScene(frame.scene);
  std::vector<double> ends;
  for (; (int)ends.size() < frameCount; frame.angle += atof(words[5]) * M_PI / 180) {
    trace(frame);
    ends.push_back(nowMs());
  }
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("{\"firstMs\": %f, \"frameMs\": %f, \"memoryMb\": %f}\n", ends[0] - startMs,
         (ends.back() - ends[1]) / (frameCount - 2), usage.ru_maxrss / 1024.0);
}
