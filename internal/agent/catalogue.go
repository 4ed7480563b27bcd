package agent

// Catalogue is what can be asked of an agent by name.
type Catalogue struct {
	Skills []Skill
	// Models are the short names that it knows. It may take others.
	Models []string
}

// Skill is a command or a skill that starts a turn: the project's, the user's, a plugin's or a bundled one.
type Skill struct {
	Name    string
	Aliases []string
	// Hint describes its arguments.
	Hint, Description string
	Bundled           bool
	// Restricted says that the model may not call it by itself.
	Restricted bool
}
