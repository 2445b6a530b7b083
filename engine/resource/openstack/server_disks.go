package openstack

import (
	"fmt"

	"hearth/engine/hot"
	"hearth/engine/resource/schema"
)

// diskSources gives, for each source that an entry names, Nova's fields for it.
func diskSources(entry *hot.Map) (sources []*hot.Map) {
	for source, id := range compact("volume", entry.Get("volume_id"), "snapshot", entry.Get("snapshot_id"), "image", first(entry, "image", "image_id")).All() {
		sources = append(sources, hot.NewMap("source_type", source, "uuid", id, "destination_type", "volume", "boot_index", 0, "delete_on_termination", false))
	}
	local := hot.NewMap("source_type", "blank", "destination_type", "local", "boot_index", -1, "delete_on_termination", true)
	if size := entry.Get("swap_size"); size != nil {
		sources = append(sources, local.Merge(hot.NewMap("guest_format", "swap", "volume_size", size)))
	}
	if scratch := compact("guest_format", entry.Get("ephemeral_format"), "volume_size", entry.Get("ephemeral_size")); given(scratch) {
		sources = append(sources, local.Merge(scratch))
	}
	return sources
}

func disk(entry *hot.Map) any {
	fields := pick(entry, "device_name", "device_type", "disk_bus", "boot_index", "volume_size", "delete_on_termination")
	for _, source := range diskSources(entry) {
		fields = source.Merge(fields)
	}
	return fields
}

func refuseDisks(properties *hot.Map) error {
	for i, entry := range children(properties, "block_device_mapping_v2") {
		if hot.Known(entry) && len(diskSources(entry)) != 1 {
			return schema.Bad(fmt.Sprint("block_device_mapping_v2.", i), "give one of volume_id, snapshot_id, image, swap_size and ephemeral_size")
		}
	}
	return nil
}
