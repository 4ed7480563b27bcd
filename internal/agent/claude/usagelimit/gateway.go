package usagelimit

import (
	"regexp"
	"strings"
)

// The words in which gateways and other providers say that an allowance has run out.
const (
	allowance = `(?:quota|allowance|budget|balance|credits?|` +
		`(?:usage|spend|spending|cost|plan|hour|hourly|daily|weekly|monthly) (?:limit|cap))s?`
	ranOut = `(?:exceeded|exhausted|reached|depleted|used up|insufficient|not enough|out of)`
	nearby = `[^.;]{0,40}`

	allowanceInChinese = `(?:[额額]度|配[额額]|限[额額]|[余餘][额額]|用量|[积積]分|套餐|[资資]源包|(?:使用|[费費]用|消[费費])(?:上限|限制))`
	ranOutInChinese    = `(?:用完|用[尽盡]|耗[尽盡]|不足|超出|超[过過限]|已[达達满滿]|[达達]到)`
	nearbyInChinese    = `[^。；;]{0,20}`
)

var (
	quota = regexp.MustCompile(`(?i)` + strings.Join([]string{
		allowance + nearby + ranOut,
		ranOut + nearby + allowance,
		`quota will (?:reset|refresh)`,
		allowanceInChinese + nearbyInChinese + ranOutInChinese,
		ranOutInChinese + nearbyInChinese + allowanceInChinese,
	}, "|"))
	throttling = regexp.MustCompile(`(?i)per[ _-](?:min|sec)|\b(?:[RT]P[MS]|QP[MS])\b|concurren|每分|每秒|[并並][发發]`)
)

// denial is what Claude Code puts before any 429 that lacks its own vendor's headers, whatever the cause.
const denial = "(not your usage limit)"

// isRelayed reports whether Claude Code only passes on what the server said.
func isRelayed(text string) bool { return strings.Contains(text, "API Error") }

// isQuota reports whether a provider says that an allowance has run out.
func isQuota(text string) bool { return quota.MatchString(strings.ReplaceAll(text, denial, "")) }

// isThrottling reports whether a text is about how fast requests come. Some providers call that a quota too.
func isThrottling(text string) bool { return throttling.MatchString(text) }
