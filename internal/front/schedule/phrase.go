package schedule

// A phrase is one way to say something, such as a day or a time of day. Its pattern is matched against folded text.
type phrase[T any] struct {
	pattern string
	// read is given the pattern's groups, the whole match first.
	read func(groups []string) T
}

// always is the reader of a phrase that has one meaning.
func always[T any](meaning T) func([]string) T {
	return func([]string) T { return meaning }
}

// A vocabulary has all the ways to say one kind of thing. Of two phrases that fit, the earlier is taken.
type vocabulary[T any] struct {
	// pattern matches any of the phrases, and is for building longer patterns.
	pattern  string
	phrases  []phrase[T]
	matchers []matcher
}

func newVocabulary[T any](phrases []phrase[T]) vocabulary[T] {
	v := vocabulary[T]{phrases: phrases}
	var patterns []string
	for _, p := range phrases {
		patterns = append(patterns, p.pattern)
		v.matchers = append(v.matchers, whole(p.pattern))
	}
	v.pattern = oneOf(patterns...)
	return v
}

// read returns the meaning of a text that matches the vocabulary's pattern, and the zero value for an empty one.
func (v vocabulary[T]) read(text string) T {
	for i, whole := range v.matchers {
		if groups := whole().FindStringSubmatch(text); groups != nil {
			return v.phrases[i].read(groups)
		}
	}
	var nothing T
	return nothing
}
