package job

type roomV1 struct{}

func roomToV1(r *Room) *roomV1 { return (*roomV1)(r) }

func (r *roomV1) model() *Room { return (*Room)(r) }
