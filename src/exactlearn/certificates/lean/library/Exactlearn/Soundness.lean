import Exactlearn.Endings
import Exactlearn.Rules

/-! # If the checker accepts, the value is as claimed -/

namespace Exactlearn

variable {X L Query Reply : Type} [DecidableEq L] {t : Table X L} {C : Class X L} {G : Game (X → L) Query Reply}

/-- The replies to a query, each as its cost and the set that it keeps. -/
abbrev Priced := List (Nat × Nat)

def Choice.priced (q : Choice) : Priced := down (fun _ => []) (fun j rest _ => (q.cost j, q.keeps j) :: rest 0) q.count 0

theorem Choice.mem_priced {q : Choice} {p} : p ∈ q.priced ↔ ∃ j < q.count, p = (q.cost j, q.keeps j) := by
  rw [priced]
  induction q.count with
  | zero => simp
  | succ n ih => rw [down_succ, List.mem_cons, ih, Nat.exists_lt_succ_right, or_comm]

/-- The sets lie side by side in `bits`, and only the reply `free` costs nothing. -/
def Choice.packed (size count free bits : Nat) : Choice :=
  ⟨count, fun j => Nat.land (Nat.shiftRight bits (Nat.mul size j)) (2 ^ size - 1), fun j => pick (Nat.beq j free) 0 1⟩

/-- Each concept has a reply to each query, and no query has two free replies. -/
structure Game.Fair (G : Game (X → L) Query Reply) (C : Class X L) : Prop where
  total (S c q) : C c → ∃ r, G.gives S c q r
  free (q r r') : G.cost q r = 0 → G.cost q r' = 0 → r = r'

omit [DecidableEq L] in
theorem Game.Fair.paid (fair : G.Fair C) {finished strategy S} (sub : ∀ c, S c → C c) (some : ∃ c, S c)
    (wins : G.Wins finished strategy S 0) : finished S := by
  induction strategy with
  | stop => exact wins
  | ask q next ih =>
    have ⟨c, hc⟩ := some
    have ⟨r, gives⟩ := fair.total S c q (sub c hc)
    have ⟨free, goes⟩ := wins r ⟨c, hc, gives⟩
    have same : G.after S q r = S := funext fun c' => propext ⟨And.left, fun hc' => by
      have ⟨r', gives'⟩ := fair.total S c' q (sub c' hc')
      have := (wins r' ⟨c', hc', gives'⟩).1
      exact ⟨hc', fair.free q r' r (by omega) (by omega) ▸ gives'⟩⟩
    exact ih r (by simpa [same] using goes)

namespace Table

/-- `priced` lists the replies to `q` while `S` remains. It may leave out those that no concept gives. -/
structure Shows (t : Table X L) (C : Class X L) (G : Game (X → L) Query Reply) (S : Class X L) (q : Query)
    (priced : Priced) : Prop where
  real : ∀ p ∈ priced, ∃ r, G.cost q r = p.1 ∧ t.Marks C p.2 (G.gives S · q r)
  complete : ∀ c r, C c → G.gives S c q r → ∃ p ∈ priced, G.cost q r = p.1 ∧ t.Marks C p.2 (G.gives S · q r)

structure ShowsAll (t : Table X L) (C : Class X L) (G : Game (X → L) Query Reply) (S : Class X L)
    (table : List Priced) : Prop where
  real : ∀ priced ∈ table, ∃ q, t.Shows C G S q priced
  complete : ∀ q, ∃ priced ∈ table, t.Shows C G S q priced

def game (t : Table X L) (monotone : Bool) (table : Nat → List Choice) (e : Ending) : BitGame :=
  ⟨t.full, monotone, table, e.finished, e.capacity⟩

/-- `table` gives the replies of `G`, whatever remains. -/
structure Presents (t : Table X L) (C : Class X L) (G : Game (X → L) Query Reply) (monotone : Bool)
    (table : Nat → List Choice) : Prop where
  holds : t.Holds C
  fair : G.Fair C
  shows (S) : Inside S t.full → t.ShowsAll C G (t.members C S) ((table (pick monotone 0 S)).map Choice.priced)

theorem after_eq {S U q r} (marks : t.Marks C U (G.gives (t.members C S) · q r)) :
    G.after (t.members C S) q r = t.members C (S &&& U) := by
  funext c
  by_cases hc : C c <;> simp [Game.after, members, hc]
  simp [marks c hc]

variable {monotone : Bool} {table : Nat → List Choice} {goal : Goal} {e : Ending}

theorem Presents.wins (p : t.Presents C G monotone table) (ends : t.Ends C goal e) {S k}
    (solves : (t.game monotone table e).Solves S k) (sub : Inside S t.full) :
    ∃ strategy, G.Wins (goal.Reached C) strategy (t.members C S) k := by
  induction solves with
  | stop done => exact ⟨.stop, (ends.means sub).1 done⟩
  | @ask S k choice mem cost _ ih =>
    have ⟨q, shows⟩ := (p.shows S sub).real _ (List.mem_map_of_mem mem)
    have each (r) : ∃ next, (∃ c, G.after (t.members C S) q r c) →
        G.cost q r ≤ k ∧ G.Wins (goal.Reached C) next (G.after (t.members C S) q r) (k - G.cost q r) := by
      by_cases possible : ∃ c, G.after (t.members C S) q r c
      · have ⟨c, hc, gives⟩ := possible
        have ⟨_, listed, price, marks⟩ := shows.complete c r hc.1 gives
        obtain ⟨j, hj, rfl⟩ := Choice.mem_priced.1 listed
        rw [after_eq marks] at possible ⊢
        have ne := (p.holds.nonempty (sub.and _)).1 possible
        exact price ▸ (ih j hj ne (sub.and _)).imp fun _ wins _ => ⟨cost j hj ne, wins⟩
      · exact ⟨.stop, fun h => (possible h).elim⟩
    exact ⟨.ask q fun r => (each r).choose, fun r => (each r).choose_spec⟩

theorem Presents.solves (p : t.Presents C G monotone table) (ends : t.Ends C goal e) {S k strategy}
    (wins : G.Wins (goal.Reached C) strategy (t.members C S) k) (sub : Inside S t.full) :
    (t.game monotone table e).Solves S k := by
  induction strategy generalizing S k with
  | stop => exact .stop ((ends.means sub).2 wins)
  | ask q next ih =>
    have ⟨_, mem, shows⟩ := (p.shows S sub).complete q
    obtain ⟨choice, listed, rfl⟩ := List.mem_map.1 mem
    suffices ∀ j < choice.count, S &&& choice.keeps j ≠ 0 →
        choice.cost j ≤ k ∧ (t.game monotone table e).Solves (S &&& choice.keeps j) (k - choice.cost j) from
      .ask choice listed (fun j hj ne => (this j hj ne).1) fun j hj ne => (this j hj ne).2
    intro j hj ne
    have ⟨r, price, marks⟩ := shows.real _ (Choice.mem_priced.2 ⟨j, hj, rfl⟩)
    have goes := wins r
    rw [after_eq marks, price] at goes
    exact (goes ((p.holds.nonempty (sub.and _)).2 ne)).imp id fun wins => ih r wins (sub.and _)

theorem Presents.lawful (p : t.Presents C G monotone table) (ends : t.Ends C goal e) :
    (t.game monotone table e).Lawful := by
  refine ⟨ends.empty, ends.subset, ends.capacity, fun {S} sub solves => ?_⟩
  by_cases zero : S = 0
  · exact zero ▸ ends.empty
  · have ⟨_, wins⟩ := p.wins ends solves sub
    exact (ends.means sub).2 (p.fair.paid (fun _ => And.left) ((p.holds.nonempty sub).2 zero) wins)

/-- The soundness theorem. -/
theorem Presents.sound (p : t.Presents C G monotone table) (ends : t.Ends C goal e) {strategy adversary asks answers}
    (asked : Below ((t.game monotone table e).ask strategy) asks)
    (answered : Below ((t.game monotone table e).answer adversary) answers) (lower upper : Nat)
    (atLeast : (t.game monotone table e).provesLower adversary lower answers = true)
    (atMost : (t.game monotone table e).provesUpper strategy upper asks = true) :
    (queries G C goal).Between lower upper := by
  have law := p.lawful ends
  constructor
  · intro j ⟨strategy, wins⟩
    refine BitGame.lower_sound law answered atLeast (p.solves (strategy := strategy) ends ?_ fun _ => id)
    exact p.holds.members_full.symm ▸ wins
  · have wins := p.wins ends (BitGame.upper_sound law asked atMost) fun _ => id
    rw [game, p.holds.members_full] at wins
    exact ⟨upper, wins, Nat.le_refl _⟩

/-- The replies, where they do not depend on what remains, and the proof that they are those of `G`. -/
structure Replies (t : Table X L) (C : Class X L) (G : Game (X → L) Query Reply) (table : List Priced) : Prop where
  holds : t.Holds C
  fair : G.Fair C
  shows (S) : t.ShowsAll C G S table

/-- Part `i` of two tables is the same. The parts have `length` queries, so that no check is long. -/
def samePart (choices : List Choice) (table : List Priced) (length i : Nat) : Bool :=
  each ((choices.drop (i * length)).take length) Choice.priced == (table.drop (i * length)).take length

theorem Replies.presents {computed choices length parts} (h : t.Replies C G computed)
    (same : Below (samePart choices computed length) parts)
    (all : (Nat.ble choices.length (parts * length) && Nat.ble computed.length (parts * length)) = true) :
    t.Presents C G true fun _ => choices := by
  suffices choices.map Choice.priced = computed from ⟨h.holds, h.fair, fun _ _ => this ▸ h.shows _⟩
  have start (i) (le : i ≤ parts) : (choices.map Choice.priced).take (i * length) = computed.take (i * length) := by
    induction i with
    | zero => simp
    | succ i ih =>
      rw [Nat.succ_mul, List.take_add, List.take_add, ih (by omega)]
      simpa [samePart] using same i le
  simp at all
  simpa [List.take_of_length_le, all] using start parts (Nat.le_refl _)

end Table

end Exactlearn
