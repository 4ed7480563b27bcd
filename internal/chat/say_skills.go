package chat

// The agent's own commands and skills.
const (
	SaySkillsTitle    Say = "skills_title"
	SayNoOwnSkills    Say = "no_own_skills"
	SayBundledSkills  Say = "bundled_skills"
	SaySkillRow       Say = "skill_row"
	SaySkillRowLocked Say = "skill_row_locked"
	SaySkillUnknown   Say = "skill_unknown"
	SaySkillFailed    Say = "skill_failed"
	SayRestoreWarning Say = "restore_warning"
	SayNoSkillList    Say = "no_skill_list"
	SaySkillLocked    Say = "skill_locked"

	SayCompacted    Say = "compacted"
	SayAgentSays    Say = "agent_says"
	SayContextUse   Say = "context_use"
	SayUsageShown   Say = "usage_shown"
	SayUnknownModel Say = "unknown_model"
	SayUseAnyway    Say = "use_anyway"
	SayModelUntried Say = "model_untried"

	SayRewindTo      Say = "rewind_to"
	SayRewindHow     Say = "rewind_how"
	SayRestoreBoth   Say = "restore_both"
	SayRestoreTalk   Say = "restore_talk"
	SayRestoreCode   Say = "restore_code"
	SaySummarizeFrom Say = "summarize_from"
	SaySummarizeUpTo Say = "summarize_up_to"
	SayRewound       Say = "rewound"
	SayRewindOver    Say = "rewind_over"
)
