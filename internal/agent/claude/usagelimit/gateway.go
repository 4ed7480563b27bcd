package usagelimit

import (
	"regexp"
	"slices"
	"strings"
)

// A gateway says that an allowance has run out with a word from each of these lists, in one sentence.
var (
	allowances = []string{
		"quota", "allowance", "budget", "balance", "credit",
		"usage limit", "usage cap", "spend limit", "spending limit", "spending cap", "cost limit", "plan limit",
		"hour limit", "hourly limit", "daily limit", "weekly limit", "monthly limit",
		"额度", "配额", "限额", "余额", "用量", "积分", "套餐", "资源包", "使用上限", "使用限制", "费用上限", "费用限制", "消费上限",
		"額度", "配額", "限額", "餘額",
	}
	runningOut = []string{
		"exceed", "exhausted", "reached", "depleted", "used up", "insufficient", "not enough", "out of", "will reset", "will refresh",
		"用完", "用尽", "耗尽", "不足", "超出", "超过", "超限", "已达", "已满", "达到",
		"用盡", "耗盡", "超過", "已達", "達到",
	}
)

var (
	sentenceEnds = strings.NewReplacer(". ", "\n", ";", "\n", "。", "\n", "；", "\n")
	throttling   = regexp.MustCompile(`(?i)per[ _-](?:min|sec)|\b(?:[RT]P[MS]|QP[MS])\b|concurren|每分|每秒|[并並][发發]`)
)

// denial is what Claude Code puts before any 429 that lacks its own vendor's headers, whatever the cause.
const denial = "(not your usage limit)"

// isRelayed reports whether Claude Code only passes on what the server said.
func isRelayed(text string) bool { return strings.Contains(text, "API Error") }

// isQuota reports whether a provider says that an allowance has run out.
func isQuota(text string) bool {
	text = strings.ToLower(strings.ReplaceAll(text, denial, ""))
	for sentence := range strings.Lines(sentenceEnds.Replace(text)) {
		has := func(word string) bool { return strings.Contains(sentence, word) }
		if slices.ContainsFunc(allowances, has) && slices.ContainsFunc(runningOut, has) {
			return true
		}
	}
	return false
}

// isThrottling reports whether a text is about how fast requests come. Some providers call that a quota too.
func isThrottling(text string) bool { return throttling.MatchString(text) }
