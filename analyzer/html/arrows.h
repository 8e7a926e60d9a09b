/* The arrows of the page's timeline: dependencies and messages, as many as it has room for. */
#pragma once

#include "analyzer/export/links.h"
#include "analyzer/html/page.h"

/* `tracks` has the track_key() of each track so far. */
struct quiver *quiver_new(GHashTable *tracks);
void quiver_free(struct quiver *quiver);

/* Its tracks are those of track_key(). */
void quiver_add_link(void *quiver, const struct link *link);

/* After tracks_write(). It adds the messages. */
void page_add_arrows(struct page *page, struct quiver *quiver, const GArray *tracks);
