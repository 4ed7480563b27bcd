package transcript

import (
	"hash/crc32"
	"time"
)

// Key is a 32-bit checksum of an ID, which saves memory. Collisions are not a concern in practice,
// since a key is only compared with those at or near the place where its record is expected.
type Key uint32

// Key returns the short form of the id.
func (id ID) Key() Key { return Key(crc32.ChecksumIEEE([]byte(id))) }

// Node names a record of a Path. Records are numbered from 1, in the order of the file.
type Node int32

// Root is the node before every record. It also stands for "none".
const Root Node = 0

// node is all that a Path keeps of a record: 16 bytes.
type node struct {
	// bits holds the flags in its lowest flagBits bits, and the record's offset above them.
	bits int64
	key  Key
	// prev is the node before this one on its branch. Within a turn, that need not be the record's parent.
	prev Node
}

// The flags of a node.
const (
	isEntry   = 1 << iota // readers see the record as an Entry
	opensTurn             // the record starts a turn
	isActive              // the record is on the active path
	flagBits  = iota
)

// chunkSize is how many nodes are allocated together, so that a growing path never copies them all.
const chunkSize = 4096

// Path is the active path of one transcript: the turns from the root to the
// latest prompt, each with all of its records in the order of the file.
//
// Records form a tree, but not every fork in it is a rewind. The path is cut back only
// by a prompt or command that attaches somewhere other than its end. The forks that parallel
// tools and hook attachments make stay within their turn, and a compaction continues the path.
//
// A Path keeps offsets, not texts. The zero value is empty.
type Path struct {
	chunks [][]node
	last   Node // the node that was added last
	end    Node // the last node of the active path, which need not be an entry

	repeats Repeats
	// firstReply is the time of a reply that opens the file, until a prompt has followed. See Record.IsLateFor.
	firstReply time.Time
}

func (p *Path) at(n Node) *node { return &p.chunks[(n-1)/chunkSize][(n-1)%chunkSize] }

func (p *Path) has(n Node, flags int64) bool { return p.at(n).bits&flags == flags }

// Add takes the file's next record. ours is false for a prompt or command that another
// process wrote. Such a record starts a branch that the path does not follow.
func (p *Path) Add(r Record, ours bool) {
	r = p.repeats.Sift(r)
	if r.ID == "" {
		return
	}
	isLatePrompt := r.IsLateFor(p.firstReply)
	if r.Kind == KindPrompt {
		p.firstReply = time.Time{}
	} else if r.Kind == KindReply && p.last == Root {
		p.firstReply = r.Time
	}
	n := node{bits: r.Offset << flagBits, key: r.ID.Key(), prev: p.find(r.Parent)}
	if r.role() != "" {
		n.bits |= isEntry
	}
	shouldHaveParent := r.Parent != "" || r.Kind == KindCompacted || isLatePrompt
	if n.prev == Root && shouldHaveParent {
		n.prev = p.end // a missing parent is no evidence of a rewind
	}
	// Our own commands do not start a turn, since they can run in the middle of one.
	isForeignCommand := r.Kind == KindCommand && !ours
	isOpeningPrompt := r.Kind == KindPrompt && !isLatePrompt
	if isOpeningPrompt || isForeignCommand {
		n.bits |= opensTurn
	} else if n.prev != Root {
		n.prev = p.endOfTurn(n.prev)
	}
	p.push(n)

	becomesEnd := n.prev == p.end
	if r.Kind == KindPrompt || r.Kind == KindCommand {
		becomesEnd = ours
	}
	if becomesEnd {
		p.EndAtLast()
	}
}

func (p *Path) push(n node) {
	if p.last%chunkSize == 0 {
		// The first chunk starts empty and grows, so that a short transcript takes little memory.
		p.chunks = append(p.chunks, make([]node, 0, min(p.last, chunkSize)))
	}
	newest := len(p.chunks) - 1
	p.chunks[newest] = append(p.chunks[newest], n)
	p.last++
}

// find returns the node of a record, or Root. It searches from the end, where a parent nearly always is.
func (p *Path) find(id ID) Node {
	if id == "" {
		return Root
	}
	if id == Previous {
		return p.last
	}
	key := id.Key()
	n := p.last
	for n != Root && p.at(n).key != key {
		n--
	}
	return n
}

// endOfTurn returns the last node so far of the turn that contains from.
func (p *Path) endOfTurn(from Node) Node {
	end := from
	for n := from + 1; n <= p.last; n++ {
		if p.at(n).prev == end && !p.has(n, opensTurn) {
			end = n
		}
	}
	return end
}

// EndAtLast makes the path end at the record that was added last.
func (p *Path) EndAtLast() {
	// Mark the new branch, back to where it leaves the active path.
	fork := p.last
	for fork != Root && !p.has(fork, isActive) {
		p.at(fork).bits |= isActive
		fork = p.at(fork).prev
	}
	// Unmark the old branch, back to the same place.
	for n := p.end; n != fork; n = p.at(n).prev {
		p.at(n).bits &^= isActive
	}
	p.end = p.last
}

// nearest returns n or its nearest ancestor with the flags.
func (p *Path) nearest(n Node, flags int64) Node {
	for n != Root && !p.has(n, flags) {
		n = p.at(n).prev
	}
	return n
}

// Leaf is the last entry of the path.
func (p *Path) Leaf() Node { return p.nearest(p.end, isEntry) }

// LastShared is the last entry that the path shares with the one that ended at leaf.
func (p *Path) LastShared(leaf Node) Node { return p.nearest(leaf, isEntry|isActive) }

// Turn is the prompt that opened the turn of n.
func (p *Path) Turn(n Node) Node { return p.nearest(n, opensTurn) }

// Next is the entry of the path that follows n, or Root if there is none.
func (p *Path) Next(n Node) Node {
	for next := n + 1; next <= p.end; next++ {
		if p.has(next, isEntry|isActive) {
			return next
		}
	}
	return Root
}

// Offset is where the record of n starts in the file.
func (p *Path) Offset(n Node) int64 { return p.at(n).bits >> flagBits }

// Key is the key of the id of n.
func (p *Path) Key(n Node) Key { return p.at(n).key }
