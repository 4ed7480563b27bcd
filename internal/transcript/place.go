package transcript

// place is where a value stands, as far as that matters to an abridger.
type place struct {
	role valueRole
	// in and block name the block of content that the value is, or is a part of.
	in    contentName
	block int
}

// valueRole names the steps from a line down to a text, or to a tool's input or output.
type valueRole uint8

const (
	roleOther      valueRole = iota // it leads to none of them
	roleLine                        // the whole line
	roleMessage                     // the line's message
	roleAttachment                  // the line's attachment
	roleContent                     // a list of blocks, or one text
	roleBlock                       // one block of such a list
	roleText                        // a block's text
	roleInput                       // a block's tool input
	roleOutput                      // a block's tool output
)

// contentName names one of the fields of a line that have the type content.
type contentName uint8

const (
	lineContent contentName = iota
	messageContent
	attachmentPrompt
)

// member is the place of an object's member. Its key is in quotes.
func (p place) member(key string) place {
	switch {
	case p.role == roleLine && key == `"message"`:
		return place{role: roleMessage}
	case p.role == roleLine && key == `"attachment"`:
		return place{role: roleAttachment}
	case p.role == roleLine && key == `"content"`:
		return place{role: roleContent, in: lineContent}
	case p.role == roleMessage && key == `"content"`:
		return place{role: roleContent, in: messageContent}
	case p.role == roleAttachment && key == `"prompt"`:
		return place{role: roleContent, in: attachmentPrompt}
	case p.role == roleBlock && key == `"text"`:
		return place{role: roleText, in: p.in, block: p.block}
	case p.role == roleBlock && key == `"input"`:
		return place{role: roleInput, in: p.in, block: p.block}
	case p.role == roleBlock && key == `"content"`:
		return place{role: roleOutput}
	}
	return place{}
}

// element is the place of an array's element.
func (p place) element(index int) place {
	if p.role != roleContent {
		return place{}
	}
	return place{role: roleBlock, in: p.in, block: index}
}
