package transcript

// Entries is a Path that keeps its entries, for a transcript that is read once.
// The zero value is empty.
type Entries struct {
	path   Path
	byNode map[Node]Entry
}

// Add takes the file's next record. It always returns true, so that it can serve as a follow.Visit.
func (l *Entries) Add(r Record) bool {
	before := l.path.last
	l.path.Add(r, true)
	addedEntry := l.path.last != before && l.path.has(l.path.last, isEntry)
	if !addedEntry {
		return true
	}
	if l.byNode == nil {
		l.byNode = make(map[Node]Entry)
	}
	l.byNode[l.path.last] = r.Entry("")
	return true
}

// Active returns the active path, root first.
func (l *Entries) Active() (path []Entry) {
	var parent ID
	for n := l.path.Next(Root); n != Root; n = l.path.Next(n) {
		e := l.byNode[n]
		e.Parent = parent
		path = append(path, e)
		parent = e.ID
	}
	return path
}
