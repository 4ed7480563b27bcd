package chat

// The self-test on a tenant.
const (
	SayTestTitle       Say = "test_title"
	SayTestBegins      Say = "test_begins"
	SayTestPassed      Say = "test_passed"
	SayTestMixed       Say = "test_mixed"
	SayTestStopped     Say = "test_stopped"
	SayTestSample      Say = "test_sample"
	SayTestStep        Say = "test_step"
	SayTestWait        Say = "test_wait"
	SayTestPress       Say = "test_press"
	SayTestButton      Say = "test_button"
	SayTestSubmit      Say = "test_submit"
	SayTestPickOne     Say = "test_pick_one"
	SayTestPickSome    Say = "test_pick_some"
	SayTestTypeWord    Say = "test_type_word"
	SayTestLeaveEmpty  Say = "test_leave_empty"
	SayTestReply       Say = "test_reply"
	SayTestRecall      Say = "test_recall"
	SayTestDone        Say = "test_done"
	SayTestSkipped     Say = "test_skipped"
	SayTestMark        Say = "test_mark"
	SayTestNotAsked    Say = "test_not_asked"
	SayTestNotForAgent Say = "test_not_for_claude"
)
