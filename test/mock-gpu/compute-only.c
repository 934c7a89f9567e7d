// A Vulkan driver that passes everything to the driver in DRIVER, but takes graphics from its first queue family.
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

typedef void *(*GetProcAddr)(void *, const char *);
static void (*get_families)(void *, uint32_t *, uint32_t *);

static void *real(const char *symbol) { return dlsym(dlopen(DRIVER, RTLD_NOW), symbol); }

static void get_compute_families(void *device, uint32_t *count, uint32_t *flags) {
  get_families(device, count, flags);
  if (flags) *flags &= ~1u;
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
  void *found = ((GetProcAddr)real("vk_icdGetInstanceProcAddr"))(instance, name);
  if (!found || strcmp(name, "vkGetPhysicalDeviceQueueFamilyProperties")) return found;
  get_families = found;
  return get_compute_families;
}

int vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
  return ((int (*)(uint32_t *))real("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}
