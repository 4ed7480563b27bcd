package schedule

import (
	"strconv"
	"strings"
)

// number is the pattern of a number in digits, or of one below 100 in Chinese numerals.
const number = `(?:\d{1,5}|[二三四五六七八九]?十[一二三四五六七八九]?|[零〇]?[一二两三四五六七八九]|[零〇])`

var numerals = map[rune]int{'一': 1, '二': 2, '两': 2, '三': 3, '四': 4, '五': 5, '六': 6, '七': 7, '八': 8, '九': 9}

// valueOf returns the value of a text that matches number, and 0 for an empty one.
func valueOf(text string) int {
	if value, err := strconv.Atoi(text); err == nil {
		return value
	}
	if tens, ones, hasTen := strings.Cut(text, "十"); hasTen {
		return 10*max(valueOf(tens), 1) + valueOf(ones)
	}
	value := 0
	for _, numeral := range text {
		value += numerals[numeral]
	}
	return value
}
