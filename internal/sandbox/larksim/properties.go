package larksim

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Lark publishes no schema for cards, and refuses a property that it does not know.
// These lists are taken from its pages on each component, for the components that the simulator has.
const (
	ofEveryElement = "tag element_id margin "
	ofContainers   = "direction padding horizontal_spacing horizontal_align vertical_spacing vertical_align elements "
	ofControls     = "name width disabled behaviors confirm "
	ofSelects      = "type required placeholder options "
)

var propertiesByTag = map[string]string{
	"plain_text":            "content text_size text_color text_align lines",
	"lark_md":               "content text_size text_align lines",
	"markdown":              "content text_size text_align icon href",
	"div":                   "text width icon",
	"hr":                    "",
	"img":                   "img_key alt title corner_radius scale_type size transparent preview",
	"person":                "user_id size show_avatar show_name style",
	"table":                 "columns rows page_size row_height row_max_height freeze_first_column header_style",
	"column_set":            "columns flex_mode background_style horizontal_spacing horizontal_align action",
	"column":                ofContainers + "width weight background_style action",
	"collapsible_panel":     ofContainers + "expanded header border background_color",
	"interactive_container": ofContainers + "width height behaviors background_style has_border disabled confirm",
	"form":                  ofContainers + "name",
	"button":                ofControls + "type size text icon hover_tips disabled_tips form_action_type",
	"input": ofControls + "required placeholder default_value disabled_tips max_length input_type " +
		"rows auto_resize max_rows show_icon label label_position",
	"select_static":       ofControls + ofSelects + "initial_option initial_index",
	"multi_select_static": ofControls + ofSelects + "selected_values",
}

// propertiesByPlace has the objects that have no tag, by the key under which they stand.
var propertiesByPlace = map[string]string{
	"":          "schema config card_link header body fallback",
	"config":    "update_multi summary streaming_mode streaming_config locales enable_forward width_mode style",
	"summary":   "content i18n_content",
	"header":    "title subtitle template text_tag_list icon padding icon_position icon_expanded_angle",
	"body":      ofContainers,
	"behaviors": "type value default_url android_url ios_url pc_url",
	"options":   "text value icon",
}

// checkProperties checks a part of a card that stands under the given key, and all that it holds.
func (in *inspection) checkProperties(place string, part json.RawMessage) {
	var list []json.RawMessage
	decode(part, &list)
	for _, item := range list {
		in.checkProperties(place, item)
	}

	var properties map[string]json.RawMessage
	decode(part, &properties)
	known, isSimulated := knownProperties(place, properties)
	if !isSimulated {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if !slices.Contains(known, name) {
			in.refuseCard(cardMalformed, "unknown property, property: "+name)
		}
		in.checkProperties(name, properties[name])
	}
}

func knownProperties(place string, properties map[string]json.RawMessage) (names []string, isSimulated bool) {
	if list, hasNoTag := propertiesByPlace[place]; hasNoTag {
		return strings.Fields(list), true
	}
	var tag string
	decode(properties["tag"], &tag)
	list, isSimulated := propertiesByTag[tag]
	return strings.Fields(ofEveryElement + list), isSimulated
}
