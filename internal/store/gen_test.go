package store
import ("testing";"time";"diag/job";"diag/internal/testkit")
func TestAGen(t *testing.T) {
 s := open(t, "/tmp/gen"); r := report(t,"h2-slow-host")
 keep(t,s,1,r);keep(t,s,2,r);keep(t,s,3,r)
 must(t,s.Add(t.Context(),"main",[]*job.Job{{ID:"job_1_0004",FinishMS:noon.Add(3*time.Minute).UnixMilli()}},noon))
 must(t,s.Listed(t.Context(),"main",noon,Gap{noon.UnixMilli()-1000,noon.Add(3*time.Minute).UnixMilli()}))
 testkit.Must(s.Retain(t.Context(),Limits{90*time.Second,Week,1<<30},noon.Add(time.Hour)))
}
