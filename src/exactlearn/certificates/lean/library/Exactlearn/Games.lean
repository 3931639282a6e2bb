import Exactlearn.Soundness

/-! # The replies of each game, worked out from the table and proved to be those of its definition -/

namespace Exactlearn

variable {X L Query Reply : Type} [DecidableEq L] {t : Table X L} {C : Class X L}

def priced (cost : Reply → Nat) (replies : List (Reply × Nat)) : Priced :=
  fold (fun p rest => pick (Nat.beq p.2 0) rest ((cost p.1, p.2) :: rest)) [] replies

theorem mem_priced {cost : Reply → Nat} {replies x} :
    x ∈ priced cost replies ↔ ∃ p ∈ replies, p.2 ≠ 0 ∧ x = (cost p.1, p.2) := by
  induction replies with
  | nil => simp [priced]
  | cons p rest ih =>
    rw [priced, fold_cons, ← priced]
    by_cases zero : p.2 = 0 <;> simp [zero, ih, -Prod.exists]

namespace Table

/-- Each reply that a concept gives is in the list, with the concepts that give it. -/
structure Lists (t : Table X L) (C : Class X L) (gives : (X → L) → Reply → Prop) (replies : List (Reply × Nat)) :
    Prop where
  marks : ∀ p ∈ replies, t.Marks C p.2 (gives · p.1)
  complete : ∀ c r, C c → gives c r → ∃ S, (r, S) ∈ replies

theorem Lists.shows {G : Game (X → L) Query Reply} {S q replies} (h : t.Lists C (G.gives S · q) replies) :
    t.Shows C G S q (priced (G.cost q) replies) := by
  refine ⟨fun _ mem => ?_, fun c r hc gives => ?_⟩
  · obtain ⟨p, hp, _, rfl⟩ := mem_priced.1 mem
    exact ⟨p.1, rfl, h.marks p hp⟩
  · have ⟨U, mem⟩ := h.complete c r hc gives
    have bit := (h.marks _ mem c hc).2 gives
    exact ⟨_, mem_priced.2 ⟨_, mem, fun (zero : U = 0) => by simp [zero] at bit, rfl⟩, rfl, h.marks _ mem⟩

theorem ShowsAll.each {α} {G : Game (X → L) Query Reply} {S} {l : List α} {f : α → Priced} (query : α → Query)
    (shows : ∀ a ∈ l, t.Shows C G S (query a) (f a)) (onto : ∀ q, ∃ a ∈ l, query a = q) :
    t.ShowsAll C G S (each l f) := by
  rw [each_eq]
  exact ⟨List.forall_mem_map.2 fun a mem => ⟨_, shows a mem⟩,
    fun q => have ⟨a, mem, e⟩ := onto q; ⟨_, List.mem_map_of_mem mem, e ▸ shows a mem⟩⟩

/-! ## Membership queries and predictions -/

theorem Holds.lists_cells (h : t.Holds C) {column} (mem : column ∈ t.columns) :
    t.Lists C (fun c a => a = c column.x) column.cells :=
  ⟨fun p hp c hc => (h.cells _ mem p hp c hc).trans eq_comm,
    fun c _ hc e => have ⟨p, hp, own⟩ := h.labels _ mem c hc; ⟨p.2, e ▸ own ▸ hp⟩⟩

def membership (t : Table X L) : List Priced := each t.columns fun column => priced (fun _ => 1) column.cells

theorem Holds.membership (h : t.Holds C) : t.Replies C Exactlearn.membership t.membership :=
  ⟨h, ⟨fun _ _ _ _ => ⟨_, rfl⟩, nofun⟩,
    fun _ => .each (·.x) (fun _ mem => Lists.shows (G := Exactlearn.membership) (h.lists_cells mem)) h.instances⟩

def selfDirected (t : Table X L) (predictions : List L) : List Priced :=
  gather t.columns fun column => each predictions fun b => priced (fun a => if a = b then 0 else 1) column.cells

/-- Each label is as good a prediction as one of the list. -/
def Predicts (t : Table X L) (predictions : List L) : Prop :=
  ∀ a, ∃ b ∈ predictions, ∀ column ∈ t.columns, ∀ p ∈ column.cells, p.1 = a ↔ p.1 = b

theorem Predicts.bool {t : Table X Bool} : t.Predicts [false, true] := fun a => ⟨a, by simp, by simp⟩

/-- The labels of the table, and one that stands for all others. -/
theorem Predicts.other {other : L} {labels} (h : (every t.columns fun column => every column.cells fun p =>
    p.1 != other && labels.contains p.1) = true) : t.Predicts (other :: labels) := by
  simp [-Prod.forall] at h
  intro a
  by_cases used : a ∈ labels
  · exact ⟨a, by simp [used], by simp⟩
  · refine ⟨other, by simp, fun column mem p hp => iff_of_false (fun e => ?_) (h column mem p hp).1⟩
    exact used (e ▸ (h column mem p hp).2)

theorem Holds.selfDirected (h : t.Holds C) {predictions} (predicts : t.Predicts predictions) :
    t.Replies C Exactlearn.selfDirected (t.selfDirected predictions) := by
  have shows {S column} (mem : column ∈ t.columns) (b) :=
    Lists.shows (G := Exactlearn.selfDirected) (S := S) (q := (column.x, b)) (h.lists_cells mem)
  refine ⟨h, ⟨fun _ _ _ _ => ⟨_, rfl⟩, by simp +contextual [Exactlearn.selfDirected]⟩, fun S => ?_⟩
  simp only [Table.selfDirected, gather_eq, each_eq]
  refine ⟨List.forall_mem_flatMap.2 fun _ mem => List.forall_mem_map.2 fun b _ => ⟨_, shows mem b⟩, fun (x, a) => ?_⟩
  obtain ⟨column, mem, rfl⟩ := h.instances x
  have ⟨b, hb, alike⟩ := predicts a
  refine ⟨_, List.mem_flatMap.2 ⟨column, mem, List.mem_map.2 ⟨b, hb, ?_⟩⟩, shows mem a⟩
  have alike := alike column mem
  generalize column.cells = cells at alike
  induction cells with
  | nil => rfl
  | cons p rest ih =>
    have ⟨first, others⟩ := List.forall_mem_cons.1 alike
    simp only [priced, Exactlearn.selfDirected, fold_cons, first] at ih ⊢
    rw [ih others]

/-! ## Contrasts -/

/-- The replies that show an instance `y` with a label other than `avoid y`, from the concepts in `among y`. -/
def showing (t : Table X L) (reply : X × L → Reply) (avoid : X → L) (among : Column X L → Nat) : List (Reply × Nat) :=
  gather t.columns fun y => force (among y) fun S => pick (Nat.beq S 0) [] <|
    fold (fun p rest => pick (decide (p.1 = avoid y.x)) rest ((reply (y.x, p.1), Nat.land S p.2) :: rest)) [] y.cells

theorem mem_showing {reply : X × L → Reply} {avoid among x} : x ∈ t.showing reply avoid among ↔
    ∃ y ∈ t.columns, among y ≠ 0 ∧ ∃ p ∈ y.cells, p.1 ≠ avoid y.x ∧ x = (reply (y.x, p.1), among y &&& p.2) := by
  simp only [showing, gather_eq, List.mem_flatMap, force_eq]
  refine exists_congr fun y => and_congr_right fun _ => ?_
  by_cases zero : among y = 0 <;> simp [zero, -Prod.exists]
  induction y.cells with
  | nil => simp
  | cons p rest ih => by_cases same : p.1 = avoid y.x <;> simp [same, ih, -Prod.exists]

theorem Holds.showing (h : t.Holds C) {reply : X × L → Reply} {avoid among c} (hc : C c) {y} (mem : y ∈ t.columns)
    (differs : c y.x ≠ avoid y.x) (bit : (among y).testBit (t.index c) = true) :
    ∃ S, (reply (y.x, c y.x), S) ∈ t.showing reply avoid among := by
  have ⟨p, hp, own⟩ := h.labels y mem c hc
  exact ⟨_, mem_showing.2 ⟨y, mem, fun zero => by simp [zero] at bit, p, hp, own ▸ differs, by rw [own]⟩⟩

/-- `may a y` has the concepts for which `y` is an allowed contrast, of those that give `x` the label `a`. -/
def contrasts (t : Table X L) (x : Column X L) (may : L → Column X L → Nat) : Priced :=
  priced (fun _ => 1) <| gather x.cells fun p =>
    let found := t.showing (fun shown => (p.1, some shown)) (fun _ => p.1) fun y => Nat.land p.2 (may p.1 y)
    ((p.1, none), minus p.2 (union found Prod.snd)) :: found

theorem Holds.contrasts (h : t.Holds C) {point : Query → X} {allowed S q x may} (mem : x ∈ t.columns)
    (asked : point q = x.x) (marks : ∀ y ∈ t.columns, ∀ c, C c → c y.x ≠ c x.x →
      ((may (c x.x) y).testBit (t.index c) = true ↔ allowed S c q y.x)) :
    t.Shows C (contrastive point allowed) S q (t.contrasts x may) := by
  let G := contrastive (L := L) point allowed
  let found (p : L × Nat) := t.showing (fun shown => (p.1, some shown)) (fun _ => p.1) fun y => p.2 &&& may p.1 y
  have sound (p) (hp : p ∈ x.cells) (r) (hr : r ∈ found p) : t.Marks C r.2 (G.gives S · q r.1) := by
    obtain ⟨y, hy, _, b, hb, differs, rfl⟩ := mem_showing.1 hr
    intro c hc
    simp only [Nat.testBit_and, Bool.and_eq_true, h.cells x mem p hp c hc, h.cells y hy b hb c hc, G, contrastive, asked]
    have := marks y hy c hc
    grind
  have complete (p) (hp : p ∈ x.cells) (c) (hc : C c) (own : p.1 = c x.x) (y) (differs : c y ≠ p.1)
      (ok : allowed S c q y) : ∃ U, ((p.1, some (y, c y)), U) ∈ found p := by
    obtain ⟨y, hy, rfl⟩ := h.instances y
    refine h.showing hc hy differs ?_
    simp [h.cells x mem p hp c hc, own, marks y hy c hc (own ▸ differs), ok]
  refine Lists.shows (G := G) ?_
  rw [gather_eq]
  refine ⟨List.forall_mem_flatMap.2 fun p hp => List.forall_mem_cons.2 ⟨fun c hc => ?_, sound p hp⟩, ?_⟩
  · simp only [testBit_minus, testBit_union, Bool.and_eq_true, h.cells x mem p hp c hc, G, contrastive, asked,
      eq_comm (a := p.1), Bool.not_eq_true', List.any_eq_false]
    refine and_congr_right fun own => ⟨fun silent y differs ok => ?_, fun silent r hr bit => ?_⟩
    · have ⟨U, hU⟩ := complete p hp c hc own.symm y differs ok
      exact silent _ hU ((sound p hp _ hU c hc).2 ⟨asked ▸ own.symm, rfl, differs, ok⟩)
    · have gives := (sound p hp r hr c hc).1 bit
      obtain ⟨y, _, _, _, _, _, rfl⟩ := mem_showing.1 hr
      exact silent _ gives.2.2.1 gives.2.2.2
  · have own (c) (hc : C c) := asked ▸ h.labels x mem c hc
    rintro c ⟨a, _ | ⟨y, b⟩⟩ hc ⟨rfl, gives⟩ <;> have ⟨p, hp, own⟩ := own c hc <;> rw [← own] at gives ⊢
    · exact ⟨_, List.mem_flatMap.2 ⟨p, hp, List.mem_cons_self⟩⟩
    · have ⟨U, hU⟩ := complete p hp c hc (asked ▸ own) y gives.2.1 gives.2.2
      exact ⟨U, List.mem_flatMap.2 ⟨p, hp, gives.1 ▸ List.mem_cons_of_mem _ hU⟩⟩

/-- As `contrasts`. Under `first`, a concept that may name an earlier instance does not name this one. -/
def tied (t : Table X L) (ties : Ties X) (x : Column X L) (may : L → Column X L → Nat) : Priced :=
  match ties with
  | .any => t.contrasts x may
  | .first place => t.contrasts x fun a y => force (place y.x) fun own => minus (may a y) <|
    union t.columns fun z => pick (Nat.blt (place z.x) own) (minus (may a z) (z.cell a)) 0

theorem Holds.tied (h : t.Holds C) {ties : Ties X} {point : Query → X} {allowed S q x may} (mem : x ∈ t.columns)
    (asked : point q = x.x) (marks : ∀ y ∈ t.columns, ∀ c, C c → c y.x ≠ c x.x →
      ((may (c x.x) y).testBit (t.index c) = true ↔ allowed S c q y.x)) :
    t.Shows C (ties.game point allowed) S q (t.tied ties x may) := by
  cases ties with
  | any => exact h.contrasts mem asked marks
  | first place =>
    simp only [Ties.game, Table.tied]
    refine h.contrasts mem asked fun y hy c hc differs => ?_
    simp only [force_eq, testBit_minus, testBit_union, Bool.and_eq_true, marks y hy c hc differs, Bool.not_eq_true',
      List.any_eq_false, asked]
    rw [← h.forall_instances]
    refine and_congr_right fun _ => forall_congr' fun z => imp_congr_right fun hz => ?_
    have cell := h.cell hz (c x.x) c hc
    have allows := marks z hz c hc
    simp only [pick_eq, Nat.blt_eq] at cell ⊢
    split <;> simp only [testBit_minus, Nat.zero_testBit] <;> grind

omit [DecidableEq L] in
theorem fair_contrastive {point : Query → X} {allowed} : (contrastive point allowed).Fair C := by
  refine ⟨fun S c q _ => ?_, nofun⟩
  by_cases any : ∃ y, c y ≠ c (point q) ∧ allowed S c q y
  · have ⟨y, hy⟩ := any
    exact ⟨(_, some (y, _)), rfl, rfl, hy⟩
  · exact ⟨(_, none), rfl, fun y differs ok => any ⟨y, differs, ok⟩⟩

/-- The concepts with the label `a` at every instance of the ring that is nearer than `radius`. -/
def clear (t : Table X L) (ring : List (Nat × Column X L)) (a : L) (radius : Nat) : Nat :=
  meet t.full ring fun z => pick (Nat.blt z.1 radius) (z.2.cell a) t.full

def ring (t : Table X L) (d : Column X L → Nat) : List (Nat × Column X L) := each t.columns fun z => (d z, z)

theorem Holds.clear (h : t.Holds C) {from_ : Column X L → Nat} {d : X → Nat} (same : ∀ z ∈ t.columns, from_ z = d z.x)
    (a radius) : t.Marks C (t.clear (t.ring from_) a radius) fun c => ∀ z, c z ≠ a → radius ≤ d z := by
  intro c hc
  simp only [Table.clear, ring, each_eq, testBit_meet, h.bit hc, Bool.and_true, List.all_eq_true, List.forall_mem_map]
  rw [← h.forall_instances]
  refine forall_congr' fun z => imp_congr_right fun mem => ?_
  by_cases near : radius ≤ d z.x
  · simp [same z mem, near, Nat.not_lt.2 near, h.bit hc]
  · simp [same z mem, near, Nat.not_le.1 near, h.cell mem a c hc]

def withinSlack (t : Table X L) (d : Column X L → Column X L → Nat) (slack : Nat) (ties : Ties X := .any) : List Priced :=
  each t.columns fun x =>
    let ring := t.ring (d x)
    t.tied ties x fun a y => force (Nat.sub (d x y) slack) (t.clear ring a)

theorem Holds.withinSlack (h : t.Holds C) {S between} {d : Class X L → Distance X} (s) (ties : Ties X)
    (same : ∀ x ∈ t.columns, ∀ z ∈ t.columns, between x z = d S x.x z.x) :
    t.ShowsAll C (ties.game id fun S c x y => ∀ z, c z ≠ c x → d S x y ≤ d S x z + s) S
      (t.withinSlack between s ties) := by
  refine .each (·.x) (fun x mem => h.tied mem rfl fun y hy c hc _ => ?_) h.instances
  simp [h.clear (same x mem) _ _ c hc, same x mem y hy]

def slack (t : Table X L) (d : Distance X) (s : Nat) (ties : Ties X) := t.withinSlack (fun x y => d x.x y.x) s ties

theorem Holds.slack (h : t.Holds C) (d s ties) : t.Replies C (Exactlearn.slack d s ties) (t.slack d s ties) :=
  ⟨h, fair_contrastive, fun _ => h.withinSlack (d := fun _ => d) s ties fun _ _ _ _ => rfl⟩

def rootSlack (t : Table X L) (d : Distance X) (s : Nat) (ties : Ties X) : List Priced :=
  each t.columns fun x => t.tied ties x fun a y => force (d x.x y.x) fun far =>
    t.clear (t.ring fun z => pick (decide (RootWithin far (d x.x z.x) s)) 1 0) a 1

theorem Holds.rootSlack (h : t.Holds C) (d s ties) : t.Replies C (Exactlearn.rootSlack d s ties) (t.rootSlack d s ties) := by
  refine ⟨h, fair_contrastive, fun _ => .each (·.x) (fun x mem => h.tied mem rfl fun y _ c hc _ => ?_) h.instances⟩
  rw [force_eq, h.clear (d := fun z => pick (decide (RootWithin (d x.x y.x) (d x.x z) s)) 1 0) (fun _ _ => rfl) _ _ c hc]
  refine forall_congr' fun z => imp_congr_right fun _ => ?_
  by_cases within : RootWithin (d x.x y.x) (d x.x z) s <;> simp [within]

def minimumDistance (t : Table X L) (d : Distance X) (ties : Ties X) := t.slack d 0 ties

theorem Holds.minimumDistance (h : t.Holds C) (d ties) :
    t.Replies C (Exactlearn.minimumDistance d ties) (t.minimumDistance d ties) :=
  h.slack d 0 ties

def noise (t : Table X L) (d : Distance X) (g : Nat) (ties : Ties X) : List Priced :=
  each t.columns fun x =>
    let ring := t.ring fun z => d x.x z.x
    t.tied ties x fun a y => Nat.lor (force (d x.x y.x) (t.clear ring a)) <| union ring fun z =>
      pick (Nat.ble (d z.2.x y.x) g) (minus (force z.1 (t.clear ring a)) (z.2.cell a)) 0

theorem Holds.noise (h : t.Holds C) (d g ties) : t.Replies C (Exactlearn.noise d g ties) (t.noise d g ties) := by
  refine ⟨h, fair_contrastive, fun _ => .each (·.x) (fun x mem => h.tied mem rfl ?_) h.instances⟩
  intro y hy c hc differs
  have clear (radius) := h.clear (d := d x.x) (fun _ _ => rfl) (c x.x) radius c hc
  generalize t.clear _ _ = within at clear
  have cell (z) (hz : z ∈ t.columns) := h.cell hz (c x.x) c hc
  simp only [lor_eq, Nat.testBit_or, force_eq, testBit_union, ring, each_eq, List.any_map, Bool.or_eq_true,
    List.any_eq_true, Function.comp, clear, Nearest, pick_eq, Nat.ble_eq]
  constructor
  · rintro (nearest | ⟨z, hz, bit⟩)
    · exact ⟨y.x, differs, nearest, .inl rfl⟩
    · split at bit <;> simp only [testBit_minus, Nat.zero_testBit, Bool.and_eq_true, clear, Bool.false_eq_true] at bit
      exact ⟨z.x, fun e => by simp [(cell z hz).2 e] at bit, bit.1, .inr ‹_›⟩
  · rintro ⟨z, other, nearest, rfl | near⟩
    · exact .inl nearest
    · obtain ⟨z, hz, rfl⟩ := h.instances z
      exact .inr ⟨z, hz, by simp [near, (clear _).2 nearest, mt (cell z hz).1 other]⟩

/-- Puts a number into a rising list, unless it is there. -/
def enter (a : Nat) : List Nat → List Nat
  | [] => [a]
  | b :: rest => pick (Nat.blt b a) (b :: enter a rest) (pick (Nat.beq a b) (b :: rest) (a :: b :: rest))

theorem mem_enter {a b l} (h : b = a ∨ b ∈ l) : b ∈ enter a l := by
  induction l with
  | nil => simpa [enter] using h
  | cons c rest ih => simp only [enter, pick_eq, Nat.beq_eq]; grind

def radii (t : Table X L) (d : X → Nat) : List Nat := fold (fun y rest => force (d y.x) (enter · rest)) [0] t.columns

omit [DecidableEq L] in
theorem exists_radius (d : X → Nat) (r) : ∃ r' ∈ t.radii d, r' ≤ r ∧ ∀ y ∈ t.columns, d y.x ≤ r → d y.x ≤ r' := by
  rw [radii]
  induction t.columns with
  | nil => simp
  | cons y rest ih =>
    have ⟨r', mem, le, largest⟩ := ih
    rw [fold_cons, force_eq]
    by_cases larger : r' < d y.x ∧ d y.x ≤ r
    · exact ⟨_, mem_enter (.inl rfl), larger.2,
        List.forall_mem_cons.2 ⟨by omega, fun z hz le => by have := largest z hz le; omega⟩⟩
    · exact ⟨r', mem_enter (.inr mem), le, List.forall_mem_cons.2 ⟨by omega, largest⟩⟩

def proximity (t : Table X L) (d : Distance X) (ties : Ties X) : List Priced :=
  gather t.columns fun x => each (t.radii (d x.x)) fun r => t.tied ties x fun _ y => pick (Nat.ble (d x.x y.x) r) t.full 0

theorem Holds.proximity (h : t.Holds C) (d ties) : t.Replies C (Exactlearn.proximity d ties) (t.proximity d ties) := by
  have shows {S x} (mem : x ∈ t.columns) (r r') (same : ∀ y ∈ t.columns, d x.x y.x ≤ r' ↔ d x.x y.x ≤ r) :
      t.Shows C (Exactlearn.proximity d ties) S (x.x, r)
        (t.tied ties x fun _ y => pick (Nat.ble (d x.x y.x) r') t.full 0) :=
    h.tied mem rfl fun y hy c hc _ => by by_cases near : d x.x y.x ≤ r <;> simp [same y hy, near, h.bit hc]
  refine ⟨h, fair_contrastive, fun S => ?_⟩
  simp only [Table.proximity, gather_eq, each_eq]
  refine ⟨List.forall_mem_flatMap.2 fun _ mem => List.forall_mem_map.2 fun r _ => ⟨_, shows mem r r fun _ _ => .rfl⟩,
    fun (x, r) => ?_⟩
  obtain ⟨x, mem, rfl⟩ := h.instances x
  have ⟨r', listed, le, largest⟩ := exists_radius (t := t) (d x.x) r
  exact ⟨_, List.mem_flatMap.2 ⟨x, mem, List.mem_map_of_mem listed⟩,
    shows mem r r' fun y hy => ⟨(Nat.le_trans · le), largest y hy⟩⟩

def _root_.Exactlearn.Choice.of : Priced → Choice
  | [] => ⟨0, fun _ => 0, fun _ => 0⟩
  | p :: rest =>
    let q := Choice.of rest
    ⟨q.count.succ, fun j => pick (Nat.beq j q.count) p.2 (q.keeps j), fun j => pick (Nat.beq j q.count) p.1 (q.cost j)⟩

theorem priced_of (l : Priced) : (Choice.of l).priced = l := by
  induction l with
  | nil => rfl
  | cons p rest ih =>
    conv => rhs; rw [← ih]
    simp only [Choice.of, Choice.priced, Nat.succ_eq_add_one, down_succ, pick_eq, if_true, Nat.beq_eq]
    congr 1
    generalize Choice.of rest = q
    suffices ∀ n ≤ q.count, down (fun _ => []) (fun j rest _ => (if j = q.count then p.1 else q.cost j,
        if j = q.count then p.2 else q.keeps j) :: rest 0) n 0
          = down (fun _ => []) (fun j rest _ => (q.cost j, q.keeps j) :: rest 0) n 0 from this _ (Nat.le_refl _)
    intro n le
    induction n with
    | zero => rfl
    | succ n ih => simp [ih (by omega), show n ≠ q.count by omega]

/-- Under the dynamic metric the replies are worked out again for each set. -/
def dynamicMetric (t : Table X L) (S : Nat) : List Choice :=
  each (t.withinSlack (fun x y => count (minus S (union x.cells fun p => Nat.land p.2 (y.cell p.1)))) 0) Choice.of

theorem Holds.dynamicMetric (h : t.Holds C) : t.Presents C Exactlearn.dynamicMetric false t.dynamicMetric := by
  refine ⟨h, fair_contrastive, fun S sub => ?_⟩
  simp only [Table.dynamicMetric, each_eq, List.map_map, Function.comp_def, priced_of, List.map_id']
  refine h.withinSlack (d := disagreement) 0 .any fun x hx y hy => ?_
  rw [count_eq, ← h.size_members fun i hi => sub i (by simp at hi; exact hi.1)]
  refine congrArg Exactlearn.size (funext fun c => ?_)
  by_cases hc : C c
  · have agree : (union x.cells fun p => Nat.land p.2 (y.cell p.1)).testBit (t.index c) = true ↔ c x.x = c y.x := by
      simp only [testBit_union, List.any_eq_true, land_eq, Nat.testBit_and, Bool.and_eq_true, h.cell hy _ c hc]
      refine ⟨fun ⟨p, hp, bit, e⟩ => e ▸ (h.cells x hx p hp c hc).1 bit, fun e => ?_⟩
      have ⟨p, hp, own⟩ := h.labels x hx c hc
      exact ⟨p, hp, (h.cells x hx p hp c hc).2 own.symm, e ▸ own.symm⟩
    generalize union x.cells _ = U at agree
    simp [members, hc, ← agree]
  · simp [members, hc]

/-! ## Equivalence queries -/

def equivalence (t : Table X L) (hypotheses : List (X → L)) : List Priced :=
  each hypotheses fun h => priced (fun r => if r.isSome then 1 else 0) ((none, t.find h) :: t.showing some h fun _ => t.full)

theorem Holds.equivalence (h : t.Holds C) {H : Class X L} {hypotheses} (listed : ∀ c, c ∈ hypotheses ↔ H c) :
    t.Replies C (Exactlearn.equivalence H) (t.equivalence hypotheses) := by
  have shows {S} (q : {h // H h}) := Lists.shows (t := t) (C := C) (G := Exactlearn.equivalence H) (S := S) (q := q)
    (replies := (none, t.find q.val) :: t.showing some q.val fun _ => t.full) <| by
      refine ⟨List.forall_mem_cons.2 ⟨h.marks_find _, fun r hr c hc => ?_⟩, ?_⟩
      · obtain ⟨y, hy, _, p, hp, differs, rfl⟩ := mem_showing.1 hr
        simp [Exactlearn.equivalence, h.bit hc, h.cells y hy p hp c hc, differs, eq_comm (a := c _)]
      · rintro c (_ | ⟨y, b⟩) hc gives
        · exact ⟨_, List.mem_cons_self⟩
        · obtain ⟨y, hy, rfl⟩ := h.instances y
          obtain ⟨rfl, differs⟩ := gives
          exact (h.showing hc hy differs (h.bit hc)).imp fun _ => List.mem_cons_of_mem _
  refine ⟨h, ⟨fun _ c q _ => ?_, by simp +contextual [Exactlearn.equivalence]⟩, fun S => ?_⟩
  · by_cases right : ∃ y, c y ≠ q.val y
    · exact right.elim fun y wrong => ⟨some (y, _), rfl, wrong⟩
    · exact ⟨none, funext (by simpa using right)⟩
  · rw [Table.equivalence, each_eq]
    exact ⟨List.forall_mem_map.2 fun q mem => ⟨_, shows ⟨q, (listed q).1 mem⟩⟩,
      fun q => ⟨_, List.mem_map_of_mem ((listed _).2 q.property), shows q⟩⟩

theorem Replies.or {Query' Reply'} {G : Game (X → L) Query Reply} {G' : Game (X → L) Query' Reply'} {table table'}
    (h : t.Replies C G table) (h' : t.Replies C G' table') : t.Replies C (G.or G') (table ++ table') := by
  have left {S q l} (s : t.Shows C G S q l) : t.Shows C (G.or G') S (.inl q) l :=
    ⟨fun p hp => have ⟨r, e⟩ := s.real p hp; ⟨.inl r, e⟩, fun | c, .inl r => s.complete c r | _, .inr _ => nofun⟩
  have right {S q l} (s : t.Shows C G' S q l) : t.Shows C (G.or G') S (.inr q) l :=
    ⟨fun p hp => have ⟨r, e⟩ := s.real p hp; ⟨.inr r, e⟩, fun | c, .inr r => s.complete c r | _, .inl _ => nofun⟩
  refine ⟨h.holds, ⟨?_, ?_⟩, fun S => ⟨fun l mem => ?_, ?_⟩⟩
  · rintro S c (q | q) hc
    · exact (h.fair.total S c q hc).elim fun r gives => ⟨.inl r, gives⟩
    · exact (h'.fair.total S c q hc).elim fun r gives => ⟨.inr r, gives⟩
  · rintro (q | q) (r | r) (r' | r') <;> simp [Game.or]
    · exact h.fair.free q r r'
    · exact h'.fair.free q r r'
  · rcases List.mem_append.1 mem with mem | mem
    · exact ((h.shows S).real l mem).elim fun _ s => ⟨_, left s⟩
    · exact ((h'.shows S).real l mem).elim fun _ s => ⟨_, right s⟩
  · rintro (q | q)
    · exact ((h.shows S).complete q).imp fun _ s => ⟨List.mem_append_left _ s.1, left s.2⟩
    · exact ((h'.shows S).complete q).imp fun _ s => ⟨List.mem_append_right _ s.1, right s.2⟩

/-! ## Games given outright -/

def placed (t : Table X L) (concepts : List (X → L)) (places : List Nat) : Nat :=
  union places fun i => force i fun i => concepts[i]?.elim 0 t.find

def explicit (t : Table X L) (concepts : List (X → L)) (replies : List (List (List Nat))) : List Priced :=
  each (List.finRange replies.length) fun q =>
    priced (fun _ => 1) (each replies[q].zipIdx fun p => (p.2, t.placed concepts p.1))

theorem Holds.explicit (h : t.Holds C) {concepts replies}
    (total : (every replies fun sets => Exactlearn.inside t.full (union sets (t.placed concepts))) = true) :
    t.Replies C (Exactlearn.explicit concepts replies) (t.explicit concepts replies) := by
  have marks (places) : t.Marks C (t.placed concepts places) fun c => ∃ i ∈ places, concepts[i]? = some c := by
    intro c hc
    simp only [placed, testBit_union, force_eq, List.any_eq_true]
    refine exists_congr fun i => and_congr_right fun _ => ?_
    cases concepts[i]? <;> simp [h.marks_find _ c hc, eq_comm (a := c)]
  refine ⟨h, ⟨fun _ c q hc => ?_, nofun⟩, fun S => .each id (fun q _ => ?_) (by simp)⟩
  · simp only [every_eq, List.all_eq_true, inside_iff] at total
    have bit := total replies[q] (List.getElem_mem _) _ (h.bit hc)
    simp only [testBit_union, List.any_eq_true, marks _ c hc] at bit
    have ⟨places, mem, given⟩ := bit
    exact (List.getElem?_of_mem mem).imp fun _ found => ⟨places, found, given⟩
  · refine Lists.shows (G := Exactlearn.explicit concepts replies) ?_
    rw [each_eq]
    refine ⟨List.forall_mem_map.2 fun p hp c hc => ?_, fun c r _ ⟨places, found, _⟩ => ?_⟩
    · simp only [Exactlearn.explicit, id, List.mem_zipIdx_iff_getElem?.1 hp, marks _ c hc]
      simp
    · exact ⟨_, List.mem_map.2 ⟨(places, r), List.mem_zipIdx_iff_getElem?.2 found, rfl⟩⟩

end Table

end Exactlearn
