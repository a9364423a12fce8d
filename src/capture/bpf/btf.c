#include "capture/bpf/btf.h"

#include <string.h>

#include "base/memory.h"

#define LANDMARK_SPACING 32
#define MAX_INDIRECTIONS 16
#define MAX_NESTED_STRUCTURES 256

/* Spelled out, since older headers lack the later kinds. */
enum {
	KIND_FLOAT = 16,
	KIND_DECL_TAG,
	KIND_TYPE_TAG,
	KIND_ENUM64,
	KIND_COUNT
};

/* What follows a type: so many bytes, and so many more for each of its items. */
static const struct {
	uint8_t once, each;
} trailers[KIND_COUNT] = {
	[BTF_KIND_INT] = {.once = 4},	  [BTF_KIND_ARRAY] = {.once = 12},
	[BTF_KIND_STRUCT] = {.each = 12}, [BTF_KIND_UNION] = {.each = 12},
	[BTF_KIND_ENUM] = {.each = 8},	  [BTF_KIND_FUNC_PROTO] = {.each = 8},
	[BTF_KIND_VAR] = {.once = 4},	  [BTF_KIND_DATASEC] = {.each = 12},
	[KIND_DECL_TAG] = {.once = 4},	  [KIND_ENUM64] = {.each = 12},
};

static unsigned int kind_of(const struct btf_type *type)
{
	return type ? BTF_INFO_KIND(type->info) : BTF_KIND_UNKN;
}

static uint32_t length_of(const struct btf_type *type)
{
	return (uint32_t)sizeof(*type) + trailers[kind_of(type)].once +
	       trailers[kind_of(type)].each * BTF_INFO_VLEN(type->info);
}

static const struct btf_type *type_at(const struct btf *btf, uint32_t offset)
{
	return (const void *)(btf->types + offset);
}

static const char *string_at(const struct btf *btf, uint32_t offset)
{
	return offset < btf->strings_size ? btf->strings + offset : "";
}

static bool find_sections(const void *bytes, size_t size, struct btf *btf)
{
	const struct btf_header *header = bytes;

	if (size < sizeof(*header) || header->magic != BTF_MAGIC || header->version != BTF_VERSION)
		return false;
	uint64_t types = (uint64_t)header->hdr_len + header->type_off;
	uint64_t strings = (uint64_t)header->hdr_len + header->str_off;

	if (types % 4 || types + header->type_len > size || strings + header->str_len > size ||
	    !header->str_len)
		return false;
	btf->types = (const char *)bytes + types;
	btf->types_size = header->type_len;
	btf->strings = (const char *)bytes + strings;
	btf->strings_size = header->str_len;
	return btf->strings[btf->strings_size - 1] == '\0';
}

bool btf_open(const void *bytes, size_t size, btf_typedef_visitor *visit, void *context,
	      struct btf *out)
{
	*out = (struct btf){0};
	if (!find_sections(bytes, size, out))
		return false;
	uint32_t at = 0, count = 0;

	/* A kind from the future has no known length. What came before it is still good. */
	while (out->types_size - at >= sizeof(struct btf_type)) {
		const struct btf_type *type = type_at(out, at);

		if (kind_of(type) >= KIND_COUNT || length_of(type) > out->types_size - at)
			break;
		if (count++ % LANDMARK_SPACING == 0)
			*ARRAY_PUSH(out->landmarks, out->landmark_count) = at;
		if (kind_of(type) == BTF_KIND_TYPEDEF)
			visit(context, string_at(out, type->name_off), count);
		at += length_of(type);
	}
	out->type_count = count;
	return true;
}

void btf_deinit(struct btf *btf)
{
	free(TAKE(btf->landmarks));
}

/* Ids start at 1. */
static const struct btf_type *type_by_id(const struct btf *btf, uint32_t id)
{
	if (!id || id > btf->type_count)
		return NULL;
	uint32_t at = btf->landmarks[(id - 1) / LANDMARK_SPACING];

	for (uint32_t steps = (id - 1) % LANDMARK_SPACING; steps; steps--)
		at += length_of(type_at(btf, at));
	return type_at(btf, at);
}

static const struct btf_type *without_aliases(const struct btf *btf, uint32_t id)
{
	for (int step = 0; step < MAX_INDIRECTIONS; step++) {
		const struct btf_type *type = type_by_id(btf, id);

		switch (kind_of(type)) {
		case BTF_KIND_TYPEDEF:
		case BTF_KIND_VOLATILE:
		case BTF_KIND_CONST:
		case BTF_KIND_RESTRICT:
		case KIND_TYPE_TAG:
			id = type->type;
			break;
		default:
			return type;
		}
	}
	return NULL;
}

const struct btf_type *btf_target(const struct btf *btf, uint32_t id)
{
	const struct btf_type *type = without_aliases(btf, id);

	return kind_of(type) == BTF_KIND_PTR ? without_aliases(btf, type->type) : type;
}

uint32_t btf_parameter(const struct btf_type *function, unsigned int index)
{
	if (kind_of(function) != BTF_KIND_FUNC_PROTO || index >= BTF_INFO_VLEN(function->info))
		return 0;
	return ((const struct btf_param *)(function + 1))[index].type;
}

/* Of a number, or an array of them. */
static uint32_t size_of(const struct btf *btf, const struct btf_type *type)
{
	uint32_t count = 1;

	if (kind_of(type) == BTF_KIND_ARRAY) {
		const struct btf_array *array = (const void *)(type + 1);

		count = array->nelems;
		type = without_aliases(btf, array->type);
	}
	return kind_of(type) == BTF_KIND_INT ? count * type->size : 0;
}

// NOLINTNEXTLINE(misc-no-recursion): `budget` bounds it
static struct btf_field search(const struct btf *btf, const struct btf_type *structure,
			       const char *path, int *budget)
{
	if ((kind_of(structure) != BTF_KIND_STRUCT && kind_of(structure) != BTF_KIND_UNION) ||
	    --*budget < 0)
		return (struct btf_field){0};
	const struct btf_member *members = (const void *)(structure + 1);
	size_t length = strcspn(path, ".");

	for (uint32_t i = 0; i < BTF_INFO_VLEN(structure->info); i++) {
		const char *name = string_at(btf, members[i].name_off);
		bool bit_field =
			members[i].offset % 8 || (BTF_INFO_KFLAG(structure->info) &&
						  BTF_MEMBER_BITFIELD_SIZE(members[i].offset));

		if (bit_field || (*name && (strncmp(name, path, length) != 0 || name[length])))
			continue;
		const struct btf_type *type = without_aliases(btf, members[i].type);
		struct btf_field field = {.size = size_of(btf, type)};

		/* The members of an anonymous structure count as its parent's. */
		if (!*name || path[length])
			field = search(btf, type, *name ? path + length + 1 : path, budget);
		field.offset += members[i].offset / 8;
		if (field.size)
			return field;
	}
	return (struct btf_field){0};
}

struct btf_field btf_find_field(const struct btf *btf, const struct btf_type *structure,
				const char *path)
{
	int budget = MAX_NESTED_STRUCTURES;

	return search(btf, structure, path, &budget);
}
