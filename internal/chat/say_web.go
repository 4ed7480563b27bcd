package chat

// The links of /web.
const (
	SayWebLink       Say = "web_link"
	SayWebLinkLife   Say = "web_link_life"
	SayWebLocalOnly  Say = "web_local_only"
	SayWebLinksEnded Say = "web_links_ended"
	SayWebIsOff      Say = "web_is_off"
	SayUsageWeb      Say = "usage_web"
)
