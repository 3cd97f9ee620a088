/* SPDX-License-Identifier: MIT */

/* A table that the build makes from the C library's headers. */

#include <sys/socket.h>

#include "address-families.h"

const AddressFamily address_families[] = {
#define ADDRESS_FAMILY(name) { #name, name },
#include "address-families.inc"
#undef ADDRESS_FAMILY
};
const size_t n_address_families = ELEMENTSOF(address_families);

int address_family_from_name(const char *name) {
        FOREACH_ELEMENT(family, address_families)
                if (strcaseeq(family->name, name))
                        return family->number;
        return -EINVAL;
}

const char *address_family_name(int number) {
        FOREACH_ELEMENT(family, address_families)
                if (family->number == number && !STR_IN_SET(family->name, "AF_FILE", "AF_LOCAL", "AF_ROUTE"))
                        return family->name;
        return NULL;
}
