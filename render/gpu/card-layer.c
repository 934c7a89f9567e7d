// A Vulkan layer that hides every card but one, since Dawn cannot choose among identical cards. card-layer.ts builds it.
//   SORTLAST_CARD       the PCI bus address of the card to show
//   SORTLAST_CARD_LOG   a file descriptor, which gets "ADDRESS graphics" or "ADDRESS compute" for each card found
// Compute nodes seldom have Vulkan's headers, so the few types that the layer touches are declared here.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEVICES_MAX 64
#define QUEUE_FAMILIES_MAX 32
#define UNKNOWN UINT32_MAX

enum { SUCCESS = 0, INCOMPLETE = 5, INITIALIZATION_FAILED = -3 };
enum { LOADER_INSTANCE_CREATE_INFO = 47, PROPERTIES_2 = 1000059001, PCI_BUS_INFO = 1000212000 };
enum { LAYER_LINK_INFO = 0, GRAPHICS_AND_COMPUTE = 3 };

typedef void *Handle;
typedef void *(*GetProcAddr)(Handle instance, const char *name);
typedef struct Chain { int32_t type; struct Chain *next; } Chain;
typedef struct LayerLink { struct LayerLink *next; GetProcAddr getProcAddr; } LayerLink;
typedef struct { Chain chain; int32_t function; LayerLink *link; } LayerCreateInfo;
typedef struct { Chain chain; uint32_t domain, bus, device, function; } BusInfo;
typedef struct { Chain chain; uint64_t unread[256]; } Properties;  // Larger than VkPhysicalDeviceProperties2.
typedef struct { uint32_t flags, unread[5]; } QueueFamily;
typedef struct { Chain chain; uint32_t version; GetProcAddr instanceProcAddr, deviceProcAddr, physicalProcAddr; } Negotiation;

// The next layer's functions. All instances of a process have the same layers, so one set serves them all.
static GetProcAddr next;
static int32_t (*next_enumerate)(Handle, uint32_t *, Handle *);
static void (*next_get_properties)(Handle, Properties *);
static void (*next_get_queue_families)(Handle, uint32_t *, QueueFamily *);

// Returns 0 if the driver does not say, as for a software device.
static int read_address(Handle device, char address[32]) {
  BusInfo bus = {{PCI_BUS_INFO, NULL}, 0, UNKNOWN, 0, 0};
  Properties properties = {{PROPERTIES_2, &bus.chain}, {0}};
  if (next_get_properties) next_get_properties(device, &properties);
  snprintf(address, 32, "%04x:%02x:%02x.%x", bus.domain & 0xffff, bus.bus, bus.device, bus.function);
  // Software drivers leave the structure alone or zero it. Address 0 is the host bridge, and never a card.
  return bus.bus != UNKNOWN && (bus.domain | bus.bus | bus.device | bus.function);
}

static int has_graphics_queue(Handle device) {
  QueueFamily families[QUEUE_FAMILIES_MAX];
  uint32_t count = QUEUE_FAMILIES_MAX;
  next_get_queue_families(device, &count, families);
  for (uint32_t i = 0; i < count; i++)
    if ((families[i].flags & GRAPHICS_AND_COMPUTE) == GRAPHICS_AND_COMPUTE) return 1;
  return 0;
}

// Lists the wanted card alone. If that is absent or cannot draw, lists the devices that have no address.
static int32_t enumerate_devices(Handle instance, uint32_t *count, Handle *out) {
  const char *wanted = getenv("SORTLAST_CARD"), *log = getenv("SORTLAST_CARD_LOG");
  Handle all[DEVICES_MAX], shown[DEVICES_MAX], card = NULL;
  uint32_t allCount = DEVICES_MAX, shownCount = 0;
  int32_t result = next_enumerate(instance, &allCount, all);
  if (result < 0) return result;

  for (uint32_t i = 0; i < allCount; i++) {
    char address[32];
    if (!read_address(all[i], address)) {
      shown[shownCount++] = all[i];
      continue;
    }
    int draws = has_graphics_queue(all[i]);
    if (log) dprintf(atoi(log), "%s %s\n", address, draws ? "graphics" : "compute");
    if (draws && !card && wanted && !strcmp(address, wanted)) card = all[i];
  }
  if (card) shown[0] = card, shownCount = 1;

  if (!out || *count > shownCount) *count = shownCount;
  for (uint32_t i = 0; out && i < *count; i++) out[i] = shown[i];
  return *count < shownCount ? INCOMPLETE : SUCCESS;
}

// The loader passes the list of layers in the create info. Each layer takes its own link off that list.
static int32_t create_instance(const Chain *info, const void *allocator, Handle *instance) {
  for (Chain *item = info->next; item; item = item->next) {
    LayerCreateInfo *layers = (LayerCreateInfo *)item;
    if (item->type != LOADER_INSTANCE_CREATE_INFO || layers->function != LAYER_LINK_INFO) continue;
    next = layers->link->getProcAddr;
    layers->link = layers->link->next;
    int32_t (*create)(const Chain *, const void *, Handle *) = next(NULL, "vkCreateInstance");
    int32_t result = create(info, allocator, instance);
    if (result != SUCCESS) return result;
    // These must be looked up now. Later, the loader would answer with this layer's own functions.
    next_enumerate = next(*instance, "vkEnumeratePhysicalDevices");
    next_get_properties = next(*instance, "vkGetPhysicalDeviceProperties2");
    next_get_queue_families = next(*instance, "vkGetPhysicalDeviceQueueFamilyProperties");
    return SUCCESS;
  }
  return INITIALIZATION_FAILED;
}

static void *get_proc_addr(Handle instance, const char *name) {
  if (!strcmp(name, "vkGetInstanceProcAddr")) return get_proc_addr;
  if (!strcmp(name, "vkCreateInstance")) return create_instance;
  if (!strcmp(name, "vkEnumeratePhysicalDevices")) return enumerate_devices;
  return next ? next(instance, name) : NULL;
}

// With no entry point for devices, the layer stays out of the calls that draw.
int32_t vkNegotiateLoaderLayerInterfaceVersion(Negotiation *negotiation) {
  negotiation->version = 2;
  negotiation->instanceProcAddr = get_proc_addr;
  negotiation->deviceProcAddr = negotiation->physicalProcAddr = NULL;
  return SUCCESS;
}
