<active_membrane_psystem><init_config><membrane label="1"><membrane label="2" charge="+1"/></membrane></init_config>
<multisets><multiset label="2"><object name="a" multiplicity="2"/></multiset></multisets>
<rules><division_rule label="2" charge="+1"><left_hand_rule object="a"/><right_hand_rule object="b" charge="-1"/><right_hand_rule object="a" charge="0"/></division_rule>
<evolution_rule label="2" charge="0"><left_hand_rule object="a"/><right_hand_rule object="b" multiplicity="3"/></evolution_rule></rules></active_membrane_psystem>
